-- W5 under the built-in loading screen, in a window of SDL's dummy driver.
local ASSETS = "build/bench/w5/assets.zip"

local function run_keel()
  keel.app.window { title = "W5s" }
  local drawn = 0
  keel.app.on_draw(function()
    drawn = drawn + 1
  end)
  local hold = keel.loading.add_hold("Assets", { text = "Loading 2,000 files" })
  keel.task.wait(0.25) -- fonts and the first glyphs are not part of the load
  assert(drawn > 0, "no window opened")

  local started = keel.clock.now "real"
  local last_frame, longest_frame = started, 0
  keel.app.on_draw(function()
    local now = keel.clock.now "real"
    last_frame, longest_frame = now, math.max(longest_frame, now - last_frame)
  end)
  local bundle = keel.bundle.load({ "*.dat" }, {
    on_progress = function(fraction)
      hold:set_progress(fraction)
    end,
  })
  assert(bundle:wait())
  local seconds = keel.clock.now "real" - started
  keel.task.wait(0.1) -- the frame that ends the load counts too
  keel.app.quit()
  return seconds, #bundle:assets(), longest_frame
end

return {
  title = "The same, under a loading screen",
  prepare = function(system)
    require("workloads.w5").prepare(system)
  end,
  keel = { host = "keel", assets = ASSETS, env = "SDL_VIDEODRIVER=dummy", run = run_keel },
}
