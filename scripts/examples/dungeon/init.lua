-- Keel's example game: a hero walks through an endless dungeon and picks up its gold.
local Hero = require "hero"
local app = require "keel.app"
local bundle = require "keel.bundle"
local content = require "content"
local map = require "map"
local messages = require "keel.messages"
local options = require "options"
local room = require "room"
local settings = require "keel.settings"
local tags = require "keel.tags"
local world = require "keel.world"

messages.listen("Dungeon.Chest.Opened", function(event)
  local line = "  %-12s %-16s %2d gold   %d actors in play"
  print(line:format(event.room.name, event.room:get("Room").title, event.gold, world.count()))
end)

messages.listen(tags.SETTINGS_CHANGED, function(change)
  local line = "%s: %s was %s and is now %s."
  print(line:format(settings.location(change.id), change.key, change.old, change.value))
end)

---@param kinds dungeon.Room[]
---@return integer gold
local function explore(kinds)
  local hero = world.spawn("hero", { position = { room.SIZE / 2, room.SIZE / 2 } })
  local streamer = map.stream(kinds, options.exploring.sight)
  local _ <close> = app.on_tick(function()
    local x, y = hero:position()
    streamer:set_focus(hero, x, y)
  end)
  for _ = 1, options.exploring.rooms do
    messages.wait "Dungeon.Chest.Opened"
  end
  hero:get(Hero):set_tick(false)
  return hero:get(Hero).gold
end

app.on_start(function()
  local kinds = content.load()
  print(("Loaded %d tiles and %d kinds of room."):format(bundle.stats().count, #kinds))

  local general = options.general
  print(
    ("%s sets out. The best trip so far found %d gold."):format(general.hero, general.best_gold)
  )
  local gold = explore(kinds)
  print(("%s comes home with %d gold."):format(general.hero, gold))
  general.best_gold = math.max(general.best_gold, gold)
end)
