-- Keel's example game: find the crown, four floors down. README.md says which file shows what.
local Floor = require "floor"
local Hero = require "hero"
local app = require "keel.app"
local clock = require "keel.clock"
local content = require "content"
local debugger = require "keel.debugger"
local hud = require "hud"
local input = require "keel.input"
local loading = require "keel.loading"
local log = require "keel.log"
local map = require "map"
local menu = require "menu"
local net = require "keel.net"
local settings = require "keel.settings"
local task = require "keel.task"
local tour = require "tour"
local world = require "keel.world"

local has_window = app.window { title = "Dungeon", width = 1280, height = 720 }

--- The game waits meanwhile, unless others may be playing.
local function show_settings()
  settings.show()
  if net.mode() == "standalone" then
    clock.set_paused(true)
    while settings.is_open() do
      task.wait()
    end
    clock.set_paused(false)
  end
end

input.on_key(function(key, down, is_repeat)
  if not down or is_repeat or loading.has_holds() then
    return
  end
  if key == "escape" then
    task.spawn(show_settings)
  elseif not Floor.current() then
    menu.press(key)
  end
end)

app.on_draw(function()
  local floor, hero = Floor.current(), Hero.mine()
  if floor and hero then
    hud.draw(floor, hero)
  elseif content.is_loaded() then
    menu.draw()
  end
end)

app.on_start(function()
  -- Without a window or a network nobody can play. A test plays for itself.
  local is_on_tour = not has_window and net.mode() == "standalone" and not keel.testing
  if is_on_tour then
    task.defer(tour.photograph_loading)
  end
  content.load()
  menu.refresh()
  if is_on_tour then
    tour.run()
  end
end)

net.on_disconnect(function(reason)
  log.info("The game is over: " .. reason)
  app.quit()
end)

debugger.category("Dungeon", function()
  local floor = Floor.current()
  return floor
    and {
      "# " .. floor.title,
      "Seed\t" .. floor.seed,
      ("Exit\troom %d,%d"):format(floor:exit_cell()),
      "Rooms in the world\t" .. world.count { component = "Room" },
      "Rooms remembered\t" .. #map.memories(),
      "Enemies\t" .. world.count { tag = "Enemy" },
    }
end)
