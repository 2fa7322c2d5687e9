-- Loads the sprites and the kinds of room on worker threads, under loading holds.
local app = require "keel.app"
local bundle = require "keel.bundle"
local loading = require "keel.loading"
local task = require "keel.task"

local ROOMS_A_FRAME = 4

---@class dungeon.RoomKind
---@field name string
---@field theme string
---@field gold integer

-- What is kept outlives a reload of this file.
local loaded = app.keep("content", function()
  return {}
end)

local content = {}

---@return boolean
function content.is_loaded()
  return loaded.rooms ~= nil
end

---@param theme string
---@return dungeon.RoomKind[]
function content.rooms(theme)
  return loaded.rooms[theme]
end

--- Waits until all is loaded. The sprites stay in memory, because their bundle is never released.
function content.load()
  local reading <close> = loading.add_hold("Rooms", { text = "Reading the old maps" })
  reading:set_progress(0)
  local sprites = bundle.load("assets/sprites/*.png", { hold = "Lighting torches", priority = 1 })
  local files <close> = bundle.load "assets/rooms/*.json"
  assert(sprites:wait())
  assert(files:wait())

  -- A few each frame, as one would with large files, so that the progress keeps moving.
  local rooms = {}
  local assets = files:assets()
  for index, asset in ipairs(assets) do
    local kind = assert(asset:json())
    rooms[kind.theme] = rooms[kind.theme] or {}
    table.insert(rooms[kind.theme], kind)
    reading:set_progress(index / #assets)
    if index % ROOMS_A_FRAME == 0 then
      task.wait()
    end
  end
  loaded.rooms = rooms
end

return content
