local grid = require "keel.grid"
local lu = require "luaunit"
local testing = require "keel.testing"
local world = require "keel.world"

local NAN = 0 / 0

local function spawn(x, y, tag)
  return world.spawn { position = { x, y }, tags = { tag } }
end

local function ids_of(actors)
  local ids = {}
  for i, actor in ipairs(actors) do
    ids[i] = actor.id
  end
  table.sort(ids)
  return table.concat(ids, " ")
end

local function distance(actor, x, y)
  local ax, ay = actor:position()
  return math.sqrt((ax - x) * (ax - x) + (ay - y) * (ay - y))
end

TestQueries = {}

function TestQueries:test_edges_are_included_and_moves_are_seen_at_once()
  local a, b = spawn(0, 0), spawn(3, 4)
  lu.assertEquals({ world.in_radius(0, 0, 5, { sorted = true }) }, { { a, b }, 2 })
  lu.assertEquals(world.in_radius(0, 0, 0), { a })
  lu.assertEquals(world.in_box(9, 9, 3, 4), { b })
  b:set_position(3, 4.001, 100)
  lu.assertEquals(world.count_in_radius(0, 0, 5), 1)
  b:set_position(-1e150, 1e150)
  lu.assertEquals(world.count_in_radius(0, 0, 1e308), 2)
end

function TestQueries:test_an_actor_stands_for_its_position_and_is_left_out()
  local a = spawn(1, 1)
  lu.assertNil(world.nearest(a))
  local b = spawn(4, 5)
  lu.assertEquals({ world.nearest(a) }, { b, 5 })
  lu.assertEquals(world.in_radius(a, 5), { b })
  lu.assertEquals(world.count_in_radius(a, 5), 1)
end

function TestQueries:test_options()
  world.component { name = "Loot" }
  local a, b, c = spawn(1, 0, "Team.Red"), spawn(2, 0, "Team.Blue"), spawn(3, 0)
  c:add "Loot"
  local function found(options)
    options.sorted = true
    return (world.in_radius(0, 0, 9, options))
  end
  lu.assertEquals(found { tag = "team" }, { a, b })
  lu.assertEquals(found { tag = "Nobody" }, {})
  lu.assertEquals(found { component = "Loot" }, { c })
  lu.assertEquals(found { exclude = b }, { a, c })
  lu.assertEquals(found { exclude = { c, a } }, { b })
  lu.assertEquals(found { max = 2 }, { a, b })
  lu.assertEquals(found { max = 0 }, {})
  lu.assertEquals(found { max_distance = 2 }, { a, b })
  lu.assertEquals(world.in_box(0, -1, 6, 1, { sorted = true }), { c, b, a })
  lu.assertEquals(world.count_in_radius(0, 0, 9, { max = 2 }), 2)
  lu.assertNil(world.nearest(0, 0, { tag = "Team.Blue", max_distance = 1.5 }))
end

function TestQueries:test_into_is_cut_whatever_the_script_did_to_it()
  local first = spawn(1, 0)
  for i = 2, 6 do
    spawn(i, 0)
  end
  local options = { into = {} }
  local list = world.in_radius(0, 0, 4, options)
  list[2] = nil
  lu.assertEquals(world.in_radius(0, 0, 1, options), { first })
  list[2], list[3] = "added", "added"
  lu.assertEquals(world.in_radius(0, 0, 1, options), { first })
end

function TestQueries:test_moves_make_no_garbage()
  local actor = spawn(0, 0)
  local function move(step)
    actor:set_position(step, 0)
    actor:move(1, 2)
    actor:set_velocity(step, 1)
    return actor:position() + actor:velocity()
  end
  collectgarbage()
  move(0)
  local before, sum = collectgarbage "count", 0
  for step = 1, 1000 do
    sum = sum + move(step)
  end
  lu.assertEquals(collectgarbage "count", before)
  lu.assertEquals(sum, 1002000)
end

function TestQueries:test_positions_reads_long_lists_and_ignores_metatables()
  local actors, expected = {}, {}
  for i = 1, 150 do
    actors[i], expected[i] = spawn(i, i), i
  end
  local xs, ys = {}, setmetatable({}, { __newindex = error })
  lu.assertEquals(world.positions(actors, xs, ys), 150)
  lu.assertEquals({ xs, setmetatable(ys, nil) }, { expected, expected })
  actors[130] = "text"
  lu.assertErrorMsgContains("actors[130]: actor expected", world.positions, actors, xs, ys)
end

function TestQueries:test_into_is_refilled_without_garbage()
  local actors = {}
  for i = 1, 100 do
    actors[i] = spawn(i, 0, "Team.Red")
  end
  local list, xs, ys = {}, {}, {}
  local options = { into = list, sorted = true, tag = "Team", exclude = { actors[1] } }
  local function ask(radius)
    lu.assertTrue(rawequal(world.in_radius(0, 0, radius, options), list))
    world.positions(list, xs, ys)
    world.set_velocities(list, xs, ys)
  end
  collectgarbage()
  ask(100)
  local before = collectgarbage "count"
  for radius = 100, 3, -1 do
    ask(radius)
  end
  lu.assertEquals(collectgarbage "count", before)
  lu.assertEquals({ list, xs, ys }, { { actors[2], actors[3] }, { 2, 3 }, { 0, 0 } })
end

function TestQueries:test_cells_agree_with_the_grid()
  for _, size in ipairs { 0.1, 1 / 3, 16, 1e-9 } do
    for step = -30, 30 do
      local actor = spawn(step * 0.1, step * size)
      local cx, cy = grid.cell(step * 0.1, step * size, size)
      lu.assertEquals(world.in_cell(cx, cy, size), { actor })
      lu.assertEquals(world.in_cell(cx - 1, cy, size), {})
      lu.assertEquals(world.in_cell(cx, cy - 1, size), {})
      actor:destroy()
    end
  end
  lu.assertEquals(world.in_cell(math.maxinteger, math.mininteger, 1e308), {})
end

function TestQueries:test_set_velocities_keeps_z_and_sets_all_or_none()
  local a, b = spawn(0, 0), spawn(0, 0)
  a:set_velocity(0, 0, 7)
  world.set_velocities({ a, b }, { 1, 2 }, { 3, 4 })
  lu.assertError(world.set_velocities, { a, b }, { 9, 9 }, { 9 })
  lu.assertEquals({ { a:velocity() }, { b:velocity() } }, { { 1, 3, 7 }, { 2, 4, 0 } })
end

function TestQueries:test_misuse_is_named()
  local raises = lu.assertErrorMsgContains
  local actor, ghost = spawn(0, 0), world.spawn { name = "ghost" }
  ghost:destroy()
  local calls = {
    in_radius = { 0, 0, 1 },
    count_in_radius = { 0, 0, 1 },
    nearest = { 0, 0 },
    in_box = { 0, 0, 1, 1 },
    in_cell = { 0, 0, 1 },
  }
  for name, good in pairs(calls) do
    local function with(place, value)
      local arguments = { table.unpack(good) }
      arguments[place] = value
      world[name](table.unpack(arguments))
    end
    for place = 1, #good + 1 do
      raises("#" .. place, with, place, "1")
      raises("#" .. place, with, place, NAN)
    end
    raises("'tag'", with, #good + 1, { tga = "A" })
    raises("'tag'", with, #good + 1, { tag = 1 })
    raises("'max_distance'", with, #good + 1, { max_distance = NAN })
    raises("'max_distance'", with, #good + 1, { max_distance = -1 })
    raises("'exclude'", with, #good + 1, { exclude = 1 })
    raises("exclude[2]", with, #good + 1, { exclude = { actor, 1 } })
    raises("ghost", with, #good + 1, { exclude = ghost })
    raises("max", with, #good + 1, { max = -1 })
    raises("into", with, #good + 1, { into = 1 })
    raises("sorted", with, #good + 1, { sorted = 1 })
  end
  raises("#3", world.in_radius, 0, 0, -1)
  raises("limit", world.nearest, 1e200, 0)
  raises("three different", world.positions, calls, calls, {})
  for _, name in ipairs { "in_radius", "count_in_radius", "nearest" } do
    raises("ghost", world[name], ghost, 1)
  end
  for _, name in ipairs { "positions", "set_velocities" } do
    raises("ghost", world[name], { ghost }, { 1 }, { 1 })
    raises("actors[1]", world[name], { NAN }, { 1 }, { 1 })
    raises("#3", world[name], { actor }, { 1 }, 1)
  end
  raises("vxs[1]", world.set_velocities, { actor }, { "1" }, { 1 })
  raises("NaN", world.set_velocities, { actor }, { 1 }, { NAN })
end

local function random_point()
  local scale = ({ 0, 0.001, 1, 1, 1, 1e9 })[math.random(6)]
  return math.random(-20, 20) * scale, math.random(-20, 20) * scale
end

local function change_something(actors)
  local actor, other = actors[math.random(#actors)], actors[math.random(#actors)]
  local choice = math.random(12)
  if choice <= 3 or not (actor:is_valid() and other:is_valid()) then
    local x, y = random_point()
    actors[#actors + 1] = spawn(x, y, choice % 2 == 0 and "Team.Red" or nil)
  elseif choice <= 7 then
    actor:set_position(random_point())
  elseif choice == 8 then
    actor:set_velocity(random_point())
  elseif choice == 9 and actor.id > other.id then
    actor:attach(other)
  elseif choice == 10 then
    actor:destroy()
  elseif choice == 11 then
    actor:detach()
  else
    testing.step(1)
  end
end

local function compare_with_brute_force(actors)
  local x, y = random_point()
  local radius, tag = math.random(0, 15), math.random(2) == 1 and "Team" or nil
  local cx, cy = grid.cell(x, y, 2.5)
  local circle, box, cell, least = {}, {}, {}, nil
  for _, actor in ipairs(actors) do
    if actor:is_valid() and (not tag or actor:has_tag(tag)) then
      local ax, ay = actor:position()
      local acx, acy = grid.cell(ax, ay, 2.5)
      circle[#circle + 1] = distance(actor, x, y) <= radius and actor or nil
      box[#box + 1] = ax >= x and ax <= x + radius and ay >= y - 9 and ay <= y and actor or nil
      cell[#cell + 1] = acx == cx and acy == cy and actor or nil
      least = math.min(least or math.huge, distance(actor, x, y))
    end
  end
  local options = { tag = tag }
  lu.assertEquals(ids_of((world.in_radius(x, y, radius, options))), ids_of(circle))
  lu.assertEquals(world.count_in_radius(x, y, radius, options), #circle)
  lu.assertEquals(ids_of((world.in_box(x, y, x + radius, y - 9, options))), ids_of(box))
  lu.assertEquals(ids_of((world.in_cell(cx, cy, 2.5, options))), ids_of(cell))
  local nearest, found = world.nearest(x, y, options)
  lu.assertEquals({ found, nearest and distance(nearest, x, y) }, { least, least })
end

function TestQueries:test_queries_agree_with_brute_force()
  math.randomseed(4)
  local actors = { spawn(0, 0) }
  for step = 1, 2000 do
    change_something(actors)
    if step % 20 == 0 then
      compare_with_brute_force(actors)
    end
  end
  lu.assertTrue(world.count() > 300)
end
