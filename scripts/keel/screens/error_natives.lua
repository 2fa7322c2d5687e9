-- What bindings/screens/error_screen.c gives. This file only describes it, and never runs.
---@meta
-- luacheck: no unused args

local natives = {}

--- Nothing unless this runtime stands in for a game that did not load.
---@return string? text, boolean is_watched, boolean has_console
function natives.load_failure() end

--- The first script whose latest version did not reload.
---@return string? name, string text
function natives.reload_failure() end

--- Ends this runtime. The host loads the game afresh, and answers the client.
---@param client integer
---@param reply string the answer if the game loads
function natives.retry(client, reply) end

return natives
