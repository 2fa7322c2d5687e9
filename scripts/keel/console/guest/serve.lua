-- The files of this folder run inside a package's state, with globals and a standard library of
-- their own. Strings still have the package's methods, so they call `string.find(text)` and never
-- `text:find()`.
local shape = require "console.guest.shape"

---@param request { module: string, name: string, arguments: table }
---@return table reply
return function(request)
  shape.start_afresh()
  local serve = require("console.guest." .. request.module)[request.name]
  return table.pack(serve(table.unpack(request.arguments, 1, request.arguments.n)))
end
