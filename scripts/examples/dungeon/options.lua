-- The game's settings page. Try `keel settings GAME list`.
local settings = require "keel.settings"

local options = { TOP_SPEED = 30 }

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
    { "speed", 9, min = 1, max = options.TOP_SPEED, label = "Walking speed", category = "Hero" },
    {
      "rooms",
      2,
      type = "integer",
      min = 1,
      max = 1000,
      label = "Rooms of a tour",
      category = "Hero",
    },
    { "view", 16, min = 8, max = 24, label = "Tiles in view", category = "Camera" },
  },
}

return options
