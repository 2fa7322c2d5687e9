local lu = require "luaunit"
local refusal = require "refusal"
local world = keel.world

local function box(x, y, solid)
  return world.spawn { position = { x, y }, shape = { box = { 1, 1 } }, solid = solid }
end

TestSlide = {}

function TestSlide.test_it_slides_along_a_solid_and_names_it()
  local mover = box(0, 0)
  local wall = world.spawn { position = { 5, 0 }, shape = { box = { 0, 100 } }, solid = true }
  box(2, 0)
  lu.assertEquals({ mover:slide(1, 0) }, { false })
  lu.assertEquals({ mover:slide(1e100, 3) }, { true, wall })
  lu.assertEquals({ mover:position() }, { 4.5, 3, 0 })
  mover:set_collision(false)
  lu.assertFalse(mover:slide(10, 0))
end

function TestSlide.test_its_children_do_not_block_it()
  local mover, shield = box(0, 0), box(1, 0, true)
  shield:attach(mover)
  lu.assertFalse(mover:slide(5, 0))
  lu.assertEquals(shield:position(), 6)
end

function TestSlide.test_from_inside_it_goes_out_but_no_deeper()
  local mover = box(0.25, 0)
  box(0, 0, true)
  lu.assertTrue(mover:slide(-3, 0))
  lu.assertFalse(mover:slide(3, 0))
  lu.assertEquals(mover:position(), 3.25)
end

function TestSlide.test_a_huge_distance_is_bounded()
  local mover = box(0, 0)
  lu.assertFalse(mover:slide(1e150, 0))
  mover:set_position(0, 0)
  keel.tilemap.new { name = "ground", size = 1, solid = { 1 } }
  lu.assertTrue(mover:slide(1e150, 1e150))
  lu.assertTrue(mover:position() > 1e5)
end

function TestSlide.test_a_moving_solid_blocks_where_it_is_now_also_after_a_read()
  world.spawn { name = "mover", shape = { box = { 1, 1 } } }
  box(5, 9, true):set_velocity(0, -9)
  keel.task.wait()
  require("keel.testing").advance(0.98)
  assert(keel.save.write("shapes"):wait())
  assert(keel.save.read("shapes"):wait())
  local mover = world.find "mover"
  lu.assertTrue(mover:slide(10, 0))
  lu.assertEquals(mover:position(), 4)
end

function TestSlide.test_bad_sizes_are_refused()
  for _, size in ipairs { -1, 0 / 0, 2e9, math.huge } do
    lu.assertErrorMsgContains("shape", world.spawn, { shape = { circle = size } })
    lu.assertErrorMsgContains("shape", world.spawn, { shape = { box = { 1, size } } })
  end
  lu.assertEquals(world.count(), 0)
end

function TestSlide.test_refusals()
  local mover = box(0, 0)
  refusal("needs a shape", mover.slide, world.spawn {}, 1, 0)
  refusal("finite", mover.slide, mover, 0 / 0, 0)
  keel.tilemap.new { name = "dust", size = 1e-6, solid = { 1 } }
  refusal("at most 1024 cells", mover.slide, mover, 1, 0)
end
