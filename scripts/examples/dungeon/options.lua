-- The game's settings page. Try `keel settings GAME list`.
local settings = require "keel.settings"

local options = { TOP_SPEED = 30 }

options.general = settings.define {
  name = "Dungeon",
  scope = "user",
  fields = {
    { "strike", "space", type = "key", label = "Swing the sword" },
    { "best_gold", 0, type = "integer", min = 0, label = "Most gold found" },
  },
}

options.exploring = settings.define {
  name = "Dungeon Exploring",
  fields = {
    { "speed", 6.5, min = 1, max = options.TOP_SPEED, label = "Walking speed", category = "Hero" },
    { "view", 16, min = 8, max = 24, label = "Tiles in view", category = "Camera" },
  },
}

return options
