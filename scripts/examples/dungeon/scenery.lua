-- The parts of a room, and how they look. A unit of the world is one tile.
local clock = require "keel.clock"
local draw = require "keel.draw"
local grid = require "keel.grid"
local net = require "keel.net"
local tilemap = require "keel.tilemap"
local world = require "keel.world"

local TILE_VARIANTS = 24
local TILE = { width = 1, height = 1, smooth = false }

local WALL = 1

-- Walls are solid tiles, which block whatever slides, and which paths lead around.
local scenery = { walls = tilemap.new { name = "walls", size = 1, solid = { WALL } } }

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
---@param x number of its middle
---@param y number
---@param size number
function scenery.draw_sprite_at(name, x, y, size)
  local style = { width = size, height = size, smooth = name == "glow" }
  draw.image("assets/sprites/" .. name .. ".png", x - size / 2, y - size / 2, style)
end

---@param name string
---@param actor keel.Actor
---@param size number
function scenery.draw_sprite(name, actor, size)
  local x, y = actor:position()
  scenery.draw_sprite_at(name, x, y, size)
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
  fields = {
    { "title", "", replicate = true },
    { "theme", "crypt", replicate = true },
    table.unpack(SIZE),
  },
}

function Room:draw()
  draw_tiles("floor", self.theme, self.actor, self.width, self.height)
end

local Wall = world.component { name = "Wall", layer = -1, fields = SIZE }

--- Clients get the tiles from the server.
---@param tile integer
function Wall:fill(tile)
  if not net.is_server() then
    return
  end
  local x, y = self.actor:position()
  local left, top = grid.cell(x - self.width / 2 + 0.5, y - self.height / 2 + 0.5, 1)
  scenery.walls:fill(left, top, left + self.width - 1, top + self.height - 1, tile)
end

function Wall:begin_play()
  self:fill(WALL)
end

function Wall:end_play()
  self:fill(0)
end

function Wall:draw()
  local theme = self.actor:parent():get(Room).theme
  draw_tiles("wall", theme, self.actor, self.width, self.height)
end

local Door = world.component {
  name = "Door",
  layer = -1,
  fields = { { "is_open", false, replicate = true }, table.unpack(SIZE) },
}

function Door:open()
  self.is_open = true
  self.actor:set_collision(false)
end

function Door:draw()
  local x, y = self.actor:position()
  local left, top = x - self.width / 2, y - self.height / 2
  draw.color(0.45, 0.27, 0.13, self.is_open and 0.25 or 1)
  draw.rect(left, top, self.width, self.height)
  draw.color(0.2, 0.12, 0.07, self.is_open and 0 or 1)
  draw.rect(left + 0.15, top + 0.15, self.width - 0.3, self.height - 0.3, { outline = 0.08 })
end

local Torch = world.component { name = "Torch", layer = 1 }

function Torch:draw()
  draw.color(1, 0.62, 0.25, 0.4 + 0.05 * math.sin(clock.now() * 9 + self.actor.id))
  scenery.draw_sprite("glow", self.actor, 7)
  draw.color(1, 1, 1)
  scenery.draw_sprite("torch", self.actor, 1)
end

return scenery
