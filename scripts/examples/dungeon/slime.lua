-- An enemy that finds its way to a hero nearby, and bursts on touch, taking a heart with it.
local clock = require "keel.clock"
local grid = require "keel.grid"
local net = require "keel.net"
local prefab = require "keel.prefab"
local scenery = require "scenery"
local task = require "keel.task"
local world = require "keel.world"

local SIGHT = 9
local THINKING_PERIOD = 0.25
local WAY = { diagonal = true, max_cells = 500 }

local Slime = world.component { name = "Slime", layer = 1, fields = { { "speed", 2.5, min = 0 } } }

---@param actor keel.Actor
---@return integer, integer
local function tile_of(actor)
  local x, y = actor:position()
  return grid.cell(x, y, 1)
end

function Slime:find_way()
  local hero = world.nearest(self.actor, { tag = "Hero.Standing", max_distance = SIGHT })
  local from_x, from_y = tile_of(self.actor)
  local to_x, to_y = tile_of(hero or self.actor)
  local way = scenery.walls:path(from_x, from_y, to_x, to_y, WAY)
  self.next_tile = way and way[2]
end

function Slime:begin_play()
  if not net.is_server() then
    return
  end
  local thinking = task.every(THINKING_PERIOD, function()
    self:find_way()
  end)
  thinking:bind(self)
end

---@param dt number
function Slime:tick(dt)
  if self.next_tile then
    local x, y = self.actor:position()
    local goal_x, goal_y = grid.cell_center(self.next_tile.x, self.next_tile.y, 1)
    local angle = math.atan(goal_y - y, goal_x - x)
    self.actor:slide(math.cos(angle) * self.speed * dt, math.sin(angle) * self.speed * dt)
  end
end

---@param other keel.Actor
function Slime:on_overlap(other)
  local hero = other:get "Hero"
  if hero and hero.hearts > 0 and net.is_server() then
    self.actor:destroy()
    hero:hurt()
  end
end

function Slime:draw()
  scenery.draw_sprite("slime", self.actor, 1.1 + 0.06 * math.sin(clock.now() * 7 + self.actor.id))
end

prefab.define(
  "slime",
  { tags = { "Enemy.Slime" }, shape = { circle = 0.4 }, components = { Slime = {} }, net = {} }
)
