-- Keel's example game: heroes walk through an endless dungeon and pick up its gold.
-- Play alone, or host with --listen 7777 and let a friend join with --connect 7777.
local Hero = require "hero"
local app = require "keel.app"
local content = require "content"
local draw = require "keel.draw"
local grid = require "keel.grid"
local input = require "keel.input"
local loading = require "keel.loading"
local map = require "map"
local messages = require "keel.messages"
local net = require "keel.net"
local options = require "options"
local players = require "keel.players"
local room = require "room"
local screens = require "screens"
local settings = require "keel.settings"
local task = require "keel.task"
local world = require "keel.world"

local SIGHT = 22

local has_window = app.window { title = "Dungeon", width = 1280, height = 720 }

input.on_key(function(key, down)
  if key == "escape" and down then
    settings.show()
  end
end)

messages.listen("Dungeon.Chest.Opened", function(event)
  print(("%s finds %d gold in the %s."):format(options.general.hero, event.gold, event.room))
  options.general.best_gold = math.max(options.general.best_gold, event.total)
end)

app.on_draw(function()
  local hero = Hero.mine()
  if hero then
    local x, y = hero:position()
    local here = map.room(grid.cell(x, y, room.SIZE))
    screens.draw_hud(here and here:get("Room").title or "", hero:get(Hero).gold)
  end
end)

--- Only the server builds rooms and heroes. A client is sent those that are near its own hero.
---@param kinds dungeon.Room[]
local function serve(kinds)
  local streamer = map.stream(kinds, SIGHT)
  local function follow_heroes()
    for _, player in ipairs(players.list()) do
      local x, y = player.pawn:position()
      streamer:set_focus(player, x, y)
    end
  end
  ---@param player keel.Player
  local function admit(player)
    player:possess(world.spawn("hero", { position = { room.SIZE / 2, room.SIZE * 0.75 } }))
  end
  for _, player in ipairs(players.list()) do
    admit(player)
  end
  players.on_join(admit)
  players.on_leave(function(player)
    streamer:remove_focus(player)
    player.pawn:destroy()
  end)
  follow_heroes()
  app.on_tick(follow_heroes)
end

---@param name string
local function photograph(name)
  print("Screenshot: " .. assert(draw.screenshot(name)))
end

-- With no window, nobody can play, so the game shows itself in pictures.
local function tour()
  repeat
    task.wait()
  until (loading.display_progress() or 1) > 0.7
  photograph "loading"
  for _ = 1, options.exploring.rooms do
    messages.wait "Dungeon.Chest.Opened"
  end
  task.wait(0.9)
  photograph "dungeon"
  settings.show "Dungeon Exploring"
  task.wait()
  photograph "settings"
  app.quit()
end

app.on_start(function()
  if not has_window and net.mode() == "standalone" then
    Hero.begin_tour()
    task.spawn(tour)
  end
  local kinds = content.load()
  if net.is_server() then
    serve(kinds)
  end
end)

net.on_disconnect(function(reason)
  print("The game is over: " .. reason)
  app.quit()
end)
