-- Stands in for a game: opens a window, and loads nothing for six seconds.
local STAGES = {
  { name = "Terrain", text = "Raising mountains", seconds = 3 },
  { name = "Forests", text = "Planting forests", seconds = 4 },
  { name = "Villages", text = "Waking the villagers", seconds = 5 },
  { name = "Weather", text = "Gathering clouds", seconds = 6 },
}

keel.app.window { title = "Loading screen" }

for _, stage in ipairs(STAGES) do
  keel.task.spawn(function()
    local hold <close> = keel.loading.add_hold(stage.name, { text = stage.text })
    local passed = 0
    while passed < stage.seconds do
      hold:set_progress(passed / stage.seconds)
      passed = passed + keel.task.wait()
    end
  end)
end

keel.task.spawn(function()
  keel.loading.wait()
  keel.task.delay(1, keel.app.quit)
end)
