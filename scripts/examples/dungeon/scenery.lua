-- How the parts of a room look. A unit of the world is one tile.
local clock = require "keel.clock"
local draw = require "keel.draw"
local grid = require "keel.grid"
local world = require "keel.world"

local TILE_VARIANTS = 24
local TILE = { width = 1, height = 1, smooth = false }

local scenery = {}

-- The first and last tiles that the camera sees.
local seen = { left = 0, top = 0, right = 0, bottom = 0 }

---@param x number
---@param y number
---@param tiles number how many fit in the window's height
function scenery.look_at(x, y, tiles)
  local width, height = draw.size()
  local zoom = math.max(height // tiles, 1)
  draw.camera(x, y, zoom)
  seen.left, seen.top = grid.cell(x - width / zoom / 2, y - height / zoom / 2, 1)
  seen.right, seen.bottom = grid.cell(x + width / zoom / 2, y + height / zoom / 2, 1)
end

---@param name string
---@param actor keel.Actor
---@param size number
function scenery.draw_sprite(name, actor, size)
  local x, y = actor:position()
  local style = { width = size, height = size, smooth = name == "glow" }
  draw.image("assets/sprites/" .. name .. ".png", x - size / 2, y - size / 2, style)
end

--- Covers a rectangle around an actor with tiles, each of which is chosen by its place.
---@param kind string
---@param theme string
---@param actor keel.Actor
---@param width integer
---@param height integer
local function draw_tiles(kind, theme, actor, width, height)
  local x, y = actor:position()
  local left, top = grid.cell(x - width / 2 + 0.5, y - height / 2 + 0.5, 1)
  for row = math.max(top, seen.top), math.min(top + height - 1, seen.bottom) do
    for column = math.max(left, seen.left), math.min(left + width - 1, seen.right) do
      local variant = 1 + grid.hash_cell(column, row) % TILE_VARIANTS
      draw.image(("assets/tiles/%s/%s_%02d.png"):format(theme, kind, variant), column, row, TILE)
    end
  end
end

local SIZE = { { "width", 1, type = "integer" }, { "height", 1, type = "integer" } }

local Room = world.component {
  name = "Room",
  layer = -2,
  fields = { { "title", "" }, { "theme", "crypt" }, table.unpack(SIZE) },
}

function Room:draw()
  draw_tiles("floor", self.theme, self.actor, self.width, self.height)
end

local Wall = world.component { name = "Wall", layer = -1, fields = SIZE }

function Wall:draw()
  local theme = self.actor:parent():get(Room).theme
  draw_tiles("wall", theme, self.actor, self.width, self.height)
end

local Door = world.component { name = "Door", layer = -1, fields = SIZE }

function Door:draw()
  local x, y = self.actor:position()
  draw.color(0.4, 0.25, 0.13, 0.45)
  draw.rect(x - self.width / 2, y - self.height / 2, self.width, self.height)
end

local Torch = world.component { name = "Torch", layer = 1 }

function Torch:draw()
  draw.color(1, 0.62, 0.25, 0.4 + 0.05 * math.sin(clock.now() * 9 + self.actor.id))
  scenery.draw_sprite("glow", self.actor, 7)
  draw.color(1, 1, 1)
  scenery.draw_sprite("torch", self.actor, 1)
end

local Loot =
  world.component { name = "Loot", fields = { { "gold", 0, type = "integer", min = 0 } } }

function Loot:draw()
  scenery.draw_sprite("chest", self.actor, 1.2)
end

return scenery
