-- A server's frame with 64 clients and 20,000 replicated actors, and then with 180,000 more that
-- are far away or dormant. It runs as a test, whose clients are runtimes in the same process.
local measure = require "measure"

local CLIENTS, ACTORS, SIDE = 64, 20000, 2000
local MOVERS, WRITES_A_FRAME = 2000, 200
local RUNS, RATE = 7, 60
local FRAMES = 15 -- in which each client has one search among the dormant

local function define_unit()
  keel.world.component { name = "Unit", fields = { { "health", 100, replicate = true } } }
end

local function scatter(random, count, left, options)
  local actors = {}
  for index = 1, count do
    local x, y = left + random() % SIDE, random() % SIDE
    actors[index] = keel.world.spawn {
      position = { x, y },
      tags = options.tags,
      components = { Unit = {} },
      net = { dormancy = options.dormancy },
    }
  end
  return actors
end

-- It has no actors in view, and notes the processor time at each of its frames.
local function join_stopwatch(name)
  local client = keel.testing.client(name)
  client.player:set_view(-100 * SIDE, 0)
  client:eval "times = {}; keel.app.on_tick(function() table.insert(times, os.clock()) end)"
  return client
end

local function join_players(random)
  local clients = {}
  for index = 1, CLIENTS do
    clients[index] = keel.testing.client("player" .. index)
    local x, y = 300 + random() % (SIDE - 600), 300 + random() % (SIDE - 600)
    clients[index].player:possess(keel.world.spawn { position = { x, y }, net = {} })
  end
  return clients
end

local function start_play(random, actors, clients)
  local function set_off(actor)
    local angle = random() % 360 * math.pi / 180
    actor:set_velocity(20 * math.cos(angle), 20 * math.sin(angle))
  end
  for index = 1, MOVERS do
    set_off(actors[index])
  end
  for _, client in ipairs(clients) do
    set_off(client.player.pawn)
  end
  keel.app.on_tick(function()
    for _ = 1, WRITES_A_FRAME do
      local unit = actors[random() % ACTORS + 1]:get "Unit"
      unit.health = unit.health + 1
    end
  end)
end

-- The server's frame lies between the last client's and the first client's next.
local function time_a_frame(first, last)
  first:eval "times = {}"
  last:eval "times = {}"
  keel.testing.step(FRAMES + 1)
  local starts, ends, total = last:eval "return times", first:eval "return times", 0
  for frame = 1, FRAMES do
    total = total + ends[frame + 1] - starts[frame]
  end
  return total / FRAMES
end

local function take_bytes(clients)
  local bytes = 0
  for _, client in ipairs(clients) do
    bytes = bytes + #client:received()
  end
  return bytes
end

local function run_with(extra_count)
  local first = join_stopwatch "first"
  local random = measure.random_source()
  local clients = join_players(random)
  local last = join_stopwatch "last"
  local actors = scatter(random, ACTORS, 0, { tags = { "awake" } })
  local play_random = measure.random_source()
  scatter(random, extra_count // 2, 2 * SIDE, {})
  scatter(random, extra_count // 2, 0, { dormancy = "initial" })
  keel.testing.step(RATE)
  start_play(play_random, actors, clients)

  time_a_frame(first, last)
  take_bytes(clients)
  local times = {}
  for run = 1, RUNS do
    times[run] = time_a_frame(first, last)
  end
  local bytes_a_second = take_bytes(clients) / CLIENTS / (RUNS * (FRAMES + 1) / RATE)

  local checksum = 0
  for _, client in ipairs(clients) do
    checksum = checksum + client:eval "return keel.world.count { tag = 'awake' }"
  end
  return measure.median(times), checksum, nil, bytes_a_second
end

local function side(name, extra_count)
  return {
    host = "test",
    name = name,
    run = function()
      return run_with(extra_count)
    end,
  }
end

return {
  title = "A server's frame, with 200,000 actors",
  traffic_title = "Sent to each of its 64 clients",
  define = define_unit,
  must_reach = 1 / 1.5,
  aim = 1,
  keel = side(nil, 9 * ACTORS),
  peer = side("Itself, with 20,000", 0),
}
