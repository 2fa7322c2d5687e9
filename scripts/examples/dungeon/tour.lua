-- The game plays itself: for its tests, and to show itself in pictures where there is no display.
local Floor = require "floor"
local app = require "keel.app"
local controls = require "controls"
local draw = require "keel.draw"
local grid = require "keel.grid"
local loading = require "keel.loading"
local maze = require "maze"
local messages = require "keel.messages"
local quest = require "quest"
local room = require "room"
local settings = require "keel.settings"
local task = require "keel.task"
local world = require "keel.world"

local LANE = 0.5 -- how far from the line between two rooms' middles a hero still fits the door

local tour = {}

--- Follows the ways out until the party has the toll, and then goes on or back to the exit.
---@param floor table
---@param x number
---@param y number
---@return number x, number y
local function choose_goal(floor, x, y)
  local cx, cy = grid.cell(x, y, room.SIZE)
  local rooms = cx - cy -- from the entrance, as each way out leads north or east
  local aim = floor:gold_missing() > 0 and rooms + 1 or floor.stairs
  local next_x, next_y = maze.along(floor.seed, math.max(rooms - 1, math.min(aim, rooms + 1)))
  local middle_x, middle_y = grid.cell_center(cx, cy, room.SIZE)
  if math.abs(next_x == cx and x - middle_x or y - middle_y) > LANE then
    return middle_x, middle_y
  end
  return grid.cell_center(next_x, next_y, room.SIZE)
end

---@param hero keel.Actor
---@return number dx, number dy, boolean strikes
local function steer(hero)
  local floor = Floor.current()
  if not floor then
    return 0, 0, false
  end
  local x, y = hero:position()
  local goal_x, goal_y = choose_goal(floor, x, y)
  local enemies = world.count_in_radius(hero, hero:get("Hero"):reach(), { tag = "Enemy" })
  return goal_x - x, goal_y - y, enemies > 0
end

function tour.take_the_controls()
  controls.read = steer
end

---@param name string
local function photograph(name)
  print("Screenshot: " .. assert(draw.screenshot(name)))
end

function tour.photograph_loading()
  while loading.has_holds() and (loading.display_progress() or 0) < 0.7 do
    task.wait()
  end
  photograph "loading"
end

--- Plays for a few rooms, and quits.
function tour.run()
  quest.slot = "tour" -- which spares the player's own save
  tour.take_the_controls()
  quest.enter(3)
  task.wait(3.5)
  messages.wait("Dungeon.Effect.Splash", 3)
  task.wait(0.12)
  photograph "dungeon"
  settings.show "Dungeon Exploring"
  task.wait()
  photograph "settings"
  app.quit()
end

return tour
