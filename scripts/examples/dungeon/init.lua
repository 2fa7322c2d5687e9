-- Keel's example game: a hero walks through an endless dungeon and picks up its gold.
local Map = require "map"
local app = require "keel.app"
local bundle = require "keel.bundle"
local content = require "content"
local messages = require "keel.messages"
local options = require "options"
local settings = require "keel.settings"
local tags = require "keel.tags"
local trip = require "trip"

messages.listen("Dungeon.Room.Entered", function(event)
  local line = "  %3d,%3d  %-16s %2d gold   %d rooms in memory"
  print(line:format(event.cell.x, event.cell.y, event.room.name, event.room.gold, event.in_memory))
end)

messages.listen(tags.SETTINGS_CHANGED, function(change)
  local line = "%s: %s was %s and is now %s."
  print(line:format(settings.location(change.id), change.key, change.old, change.value))
end)

app.on_start(function()
  local rooms = content.load()
  print(("Loaded %d tiles and %d kinds of room."):format(bundle.stats().count, #rooms))

  local general = options.general
  print(
    ("%s sets out. The best trip so far found %d gold."):format(general.hero, general.best_gold)
  )
  local gold = trip.run(Map.new(rooms, options.exploring.sight))
  print(("%s comes home with %d gold."):format(general.hero, gold))
  general.best_gold = math.max(general.best_gold, gold)
end)
