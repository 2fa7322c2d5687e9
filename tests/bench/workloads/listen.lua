-- Listeners on channels of their own and on a shared one, and holds that a listener hears of.
local measure = require "measure"

local COUNT = 1000 * measure.scale

local function run()
  local heard = 0
  local function hear()
    heard = heard + 1
  end
  keel.loading.on_changed(hear)
  return measure.repeated(function()
    local handles = {}
    for index = 1, COUNT do
      table.insert(handles, keel.messages.listen("Own.n" .. index, hear, { match = "partial" }))
      table.insert(handles, keel.messages.listen("Shared", hear))
      local hold = keel.loading.add_hold("Part", { text = "Loading", priority = index % 7 })
      hold:set_progress(0.5)
      table.insert(handles, hold)
    end
    for index = 1, COUNT do
      keel.messages.send("Own.n" .. index .. ".Below", index)
    end
    keel.messages.send("Shared", { count = COUNT })
    for _, handle in ipairs(handles) do
      handle:release()
    end
    return heard
  end)
end

return {
  title = "2,000 listeners and 1,000 holds",
  grows = "whole",
  keel = { host = "keel", run = run },
}
