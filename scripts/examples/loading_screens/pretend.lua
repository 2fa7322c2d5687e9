-- Stands in for a game: opens a window, and loads nothing for six seconds.
local STAGES = {
  { "Terrain", "Raising mountains", 3 },
  { "Forests", "Planting forests", 4 },
  { "Villages", "Waking the villagers", 5 },
  { "Weather", "Gathering clouds", 6 },
}

keel.app.window { title = "Loading screen" }

for _, stage in ipairs(STAGES) do
  local reason, text, seconds = table.unpack(stage)
  keel.task.spawn(function()
    local hold <close> = keel.loading.add_hold(reason, { text = text })
    local passed = 0
    while passed < seconds do
      hold:set_progress(passed / seconds)
      passed = passed + keel.task.wait()
    end
  end)
end

keel.task.spawn(function()
  keel.loading.wait()
  keel.task.delay(1, keel.app.quit)
end)
