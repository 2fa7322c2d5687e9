-- Loads the pictures and rooms on worker threads, under loading holds.
local bundle = require "keel.bundle"
local loading = require "keel.loading"
local task = require "keel.task"

local ROOMS_A_FRAME = 2

---@class dungeon.Room
---@field name string
---@field theme string
---@field gold integer

local content = {}

--- Waits until all is loaded. The pictures stay in memory, because their bundle is never released.
---@return dungeon.Room[]
function content.load()
  local reading <close> = loading.add_hold("Rooms", { text = "Reading the old maps" })
  reading:set_progress(0)
  local tiles =
    bundle.load("assets/{sprites,tiles}/**.png", { hold = "Laying tiles", priority = 1 })
  local files <close> = bundle.load "assets/rooms/*.json"
  assert(tiles:wait())
  assert(files:wait())

  -- A few each frame, as one would with large files, so that the progress keeps moving.
  local rooms = {}
  local assets = files:assets()
  for index, asset in ipairs(assets) do
    rooms[index] = assert(asset:json())
    reading:set_progress(index / #assets)
    if index % ROOMS_A_FRAME == 0 then
      task.wait()
    end
  end
  return rooms
end

return content
