-- What bindings/screens/loading_screen.c gives its layer. This file describes it, and never runs.
---@meta

local natives = {}

---@return keel.LoadingState
function natives.state() end

--- The screen is no longer up once it fades.
---@return boolean is_up, number opacity
function natives.status() end

--- Draws the winning script's screen, unless it waits for its assets, or there is none that works.
---@return "drawn"|"waiting"|"none"
function natives.draw_scripted() end

return natives
