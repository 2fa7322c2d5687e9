local app = require "keel.app"
local draw = require "keel.draw"
local lu = require "luaunit"
local testing = require "keel.testing"
local world = require "keel.world"

local function drawn_by(callback)
  local _ <close> = app.on_draw(callback)
  return testing.drawn()
end

local function xs()
  local list = {}
  for i, command in ipairs(testing.drawn()) do
    list[i] = command.x
  end
  return list
end

TestDraw = {}

function TestDraw.test_commands_show_the_transform_colour_and_clip()
  local commands = drawn_by(function()
    draw.push()
    draw.translate(10, 20)
    draw.scale(2)
    draw.clip(0, 0, 50, 50)
    draw.clip(25, -5, 50, 10)
    draw.color(0.1, 0.2, 3, 0.5)
    draw.rect(1, 2, 3, 4, { radius = 1 })
    draw.pop()
    draw.bar(1, 2, 3, 4, 7)
  end)
  local white, whole = { 1, 1, 1, 1 }, { 0, 0, 1280, 720 }
  local color, clip = { 0.1, 0.2, 1, 0.5 }, { 60, 20, 50, 10 }
  lu.assertEquals(commands, {
    {
      kind = "rect",
      x = 12,
      y = 24,
      width = 6,
      height = 8,
      radius = 2,
      color = color,
      clip = clip,
    },
    {
      kind = "bar",
      x = 1,
      y = 2,
      width = 3,
      height = 4,
      fraction = 1,
      color = white,
      clip = whole,
    },
  })
end

function TestDraw.test_headless_frames_do_not_draw()
  local calls = 0
  app.on_draw(function()
    calls = calls + 1
  end)
  testing.step(3)
  lu.assertEquals(calls, 0)
  testing.drawn()
  lu.assertEquals(calls, 1)
end

function TestDraw.test_components_draw_by_layer_through_the_camera()
  local function mark(self)
    draw.circle(self.actor:position(), 0, 1)
  end
  local Top = world.component { name = "Top", layer = 2 }
  local Floor = world.component { name = "Floor", layer = -1 }
  local Derived = world.component { name = "Derived", extends = Top }
  Top.draw, Floor.draw = mark, mark
  local actors = {}
  for x, type in ipairs { Derived, Top, Floor, Top } do
    actors[x] = world.spawn { position = { x, 0 } }
    actors[x]:add(type)
  end
  app.on_draw(function()
    draw.circle(0, 0, 1)
  end)
  draw.camera(1, 0, 10)
  lu.assertEquals(xs(), { 660, 650, 670, 640, 0 })
  actors[2]:attach(actors[3])
  actors[3]:set_hidden(true)
  lu.assertEquals(xs(), { 670, 640, 0 })
end

function TestDraw.test_misuse_says_what_is_wrong()
  lu.assertErrorMsgContains("draw in app.on_draw", draw.rect, 0, 0, 1, 1)
  lu.assertErrorMsgContains("not UTF-8", draw.measure, "\xff")
  lu.assertErrorMsgContains("did you mean 'bold'", draw.measure, "a", { font = "blod" })
  lu.assertErrorMsgContains("plain file name", draw.screenshot, "../out")
  lu.assertErrorMsgContains("from 1 to 8192", app.window, { width = 1e6 })
  local commands = drawn_by(function()
    lu.assertErrorMsgContains("#3", draw.rect, 0, 0, 0 / 0, 1)
    lu.assertErrorMsgContains("beyond the limit", draw.circle, 0, 0, 1e300)
    lu.assertErrorMsgContains("no draw.push", draw.pop)
    lu.assertErrorMsgContains("cannot find the image", draw.image, "none.png", 0, 0)
    lu.assertErrorMsgContains("task.defer", draw.screenshot, "a")
    lu.assertErrorMsgContains("from a draw callback", testing.drawn)
    draw.scale(1e15)
    lu.assertErrorMsgContains("too large", draw.scale, 1e15)
  end)
  lu.assertEquals(commands, {})
end
