-- What bindings/modules/l_debugger.c gives. This file only describes it, and never runs.
---@meta
-- luacheck: no unused args

local natives = {}

--- Those that packages have added, oldest first.
---@return debugger.Category[]
function natives.categories() end

--- Calls one of them. Nil if it has failed.
---@param id integer
---@return string? lines each with its newline
function natives.describe(id) end

---@return table<string, integer> counts by exact type
function natives.components() end

---@return integer count, integer bytes
function natives.assets() end

---@return number x, number y, number zoom
function natives.camera() end

---@alias debugger.Point { x: number, y: number }

---@class debugger.Shape
---@field x number
---@field y number
---@field half debugger.Point of its width and height
---@field is_circle boolean
---@field is_solid boolean

--- Those that collide and meet a box of the world.
---@param left number
---@param top number
---@param right number
---@param bottom number
---@return debugger.Shape[]
function natives.shapes(left, top, right, bottom) end

---@return debugger.Point[][] paths the ends and turns of the last few found
function natives.paths() end

---@param is_shown boolean
function natives.show(is_shown) end

return natives
