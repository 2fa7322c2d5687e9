-- What a chest may hold besides gold. A hero's set of relics has at most one of each type.
local structs = require "keel.structs"

local relics = {}

relics.Relic = structs.define { name = "Relic", fields = { { "title", "" } } }

relics.Boots = structs.define {
  name = "Boots",
  extends = relics.Relic,
  fields = { { "title", "Swift boots" }, { "pace", 1.2 } },
}

relics.Blade = structs.define {
  name = "Blade",
  extends = relics.Relic,
  fields = { { "title", "Long blade" }, { "reach", 2.6 } },
}

return relics
