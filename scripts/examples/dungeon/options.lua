-- The game's settings page. Try `keel settings GAME list`.
local settings = require "keel.settings"

local options = {}

options.general = settings.define {
  name = "Dungeon",
  scope = "user",
  fields = {
    { "hero", "Wren", label = "Hero's name" },
    { "best_gold", 0, type = "integer", min = 0, label = "Most gold found" },
  },
}

options.exploring = settings.define {
  name = "Dungeon Exploring",
  fields = {
    { "speed", 36, min = 1, max = 200, label = "Walking speed", category = "Hero" },
    {
      "rooms",
      5,
      type = "integer",
      min = 1,
      max = 1000,
      label = "Rooms a trip",
      category = "Hero",
    },
    { "sight", 20, min = 0, max = 100, label = "Sight", category = "World" },
  },
}

return options
