-- Keel's example game: a hero walks through an endless dungeon and picks up its gold.
local Hero = require "hero"
local app = require "keel.app"
local content = require "content"
local draw = require "keel.draw"
local grid = require "keel.grid"
local input = require "keel.input"
local loading = require "keel.loading"
local map = require "map"
local messages = require "keel.messages"
local options = require "options"
local room = require "room"
local screens = require "screens"
local settings = require "keel.settings"
local task = require "keel.task"
local world = require "keel.world"

local SIGHT = 22

local has_window = app.window { title = "Dungeon", width = 1280, height = 720 }

input.on_key(function(key, down)
  if key == "escape" and down then
    settings.show()
  end
end)

messages.listen("Dungeon.Chest.Opened", function(event)
  print(
    ("%s finds %d gold in the %s."):format(
      options.general.hero,
      event.gold,
      event.room:get("Room").title
    )
  )
  options.general.best_gold = math.max(options.general.best_gold, event.total)
end)

---@param kinds dungeon.Room[]
local function enter(kinds)
  local hero = world.spawn("hero", {
    position = { room.SIZE / 2, room.SIZE * 0.75 },
    overrides = { ["Hero.is_on_tour"] = not has_window },
  })
  local streamer = map.stream(kinds, SIGHT)
  local function follow_hero()
    local x, y = hero:position()
    streamer:set_focus(hero, x, y)
  end
  follow_hero()
  app.on_tick(follow_hero)
  app.on_draw(function()
    local x, y = hero:position()
    local here = assert(map.room(grid.cell(x, y, room.SIZE)))
    screens.draw_hud(here:get("Room").title, hero:get(Hero).gold)
  end)
end

---@param name string
local function photograph(name)
  print("Screenshot: " .. assert(draw.screenshot(name)))
end

-- With no window, nobody can play, so the game shows itself in pictures.
local function tour()
  repeat
    task.wait()
  until (loading.display_progress() or 1) > 0.7
  photograph "loading"
  for _ = 1, options.exploring.rooms do
    messages.wait "Dungeon.Chest.Opened"
  end
  task.wait(0.9)
  photograph "dungeon"
  settings.show "Dungeon Exploring"
  task.wait()
  photograph "settings"
  app.quit()
end

app.on_start(function()
  if not has_window then
    task.spawn(tour)
  end
  enter(content.load())
end)
