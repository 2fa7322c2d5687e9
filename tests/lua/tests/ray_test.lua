local lu = require "luaunit"
local tilemap = require "keel.tilemap"
local world = require "keel.world"

local function cast(...)
  return { world.raycast(...) }
end

local function ball(x, solid, tag)
  return world.spawn { position = { x, 0 }, shape = { circle = 1 }, solid = solid, tags = { tag } }
end

TestRays = {}

function TestRays:test_the_nearest_tile_of_any_map_is_hit()
  tilemap.new({ name = "far", size = 1, solid = { 1 } }):set(9, 0, 1)
  tilemap.new({ name = "near", size = 2, solid = { 1 } }):fill(2, 0, 3, 0, 1)
  lu.assertEquals(cast(0, 0.5, 20, 0.5), { 4, 0.5 })
  lu.assertEquals(cast(1e150, 0.5, -1e150, 0.5), { 10, 0.5 })
  lu.assertEquals(cast(4.5, 0.5, 0, 0), { 4.5, 0.5 })
  lu.assertNil(world.raycast(0, 0.5, 3.9, 0.5))
end

function TestRays:test_unset_cells_stop_a_ray_when_tile_0_is_solid()
  tilemap.new({ name = "cave", size = 1, solid = { 0 } }):fill(0, 0, 63, 63, 1)
  lu.assertEquals(cast(1, 1, 1, 1e100), { 1, 64 })
  lu.assertEquals(cast(1e100, 1, 1, 1), { 1e100, 1 })
end

function TestRays:test_an_actor_looks_out_of_itself_at_solid_shapes()
  local hero, _, rock = ball(0, true), ball(3, false), ball(6, true)
  lu.assertEquals(cast(0, 0, 20, 0), { 5, 0, rock })
  lu.assertEquals(cast(5, 0, 20, 0), { 5, 0, rock })
  lu.assertEquals(cast(5, 0, -20, 0), { 1, 0, hero })
  lu.assertEquals(cast(-1e150, 0, 1e150, 0), { -1, 0, hero })
  lu.assertNil(world.raycast(-9, 1, 20, 1))
  rock:set_collision(false)
  lu.assertNil(world.raycast(0, 0, 20, 0))
end

function TestRays:test_options_choose_actors_but_tiles_still_block()
  local rock, ghost = ball(3, true), ball(6, false, "Ghost")
  lu.assertEquals(cast(0, 0, 20, 0, { tag = "Ghost" }), { 5, 0, ghost })
  lu.assertNil(world.raycast(0, 0, 20, 0, { tag = "Nobody" }))
  lu.assertNil(world.raycast(0, 0, 20, 0, { exclude = rock }))
  tilemap.new({ name = "walls", size = 1, solid = { 1 } }):set(1, 0, 1)
  lu.assertEquals(cast(0, 0, 20, 0, { tag = "Ghost" }), { 1, 0 })
end

function TestRays:test_bad_arguments_are_refused()
  lu.assertErrorMsgContains("#3", world.raycast, 0, 0, 0 / 0, 0)
  lu.assertErrorMsgContains("#2", world.raycast, 0, math.huge, 0, 0)
  lu.assertErrorMsgContains("sorted", world.raycast, 0, 0, 1, 1, { sorted = true })
end
