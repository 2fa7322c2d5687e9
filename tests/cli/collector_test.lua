local lu = require "luaunit"
local support = require "tests.cli.support"

-- About 2 MiB stay alive, which is enough to be paced. `tempt` makes garbage of 0.6 times the heap:
-- enough for a paced cycle and too little for one of Lua's own. It says whether that was collected.
local PRELUDE = [[
  local live = {}
  for i = 1, 2000 do live[i] = ("x"):rep(1000) .. i end
  local function litter(kibibytes)
    for _ = 1, kibibytes // 1 do local _ = live[1] .. "y" end
  end
  local function settle()
    collectgarbage()
    keel.task.wait()
    keel.task.wait() -- the first may end before any frame has
  end
  local function tempt()
    local weak = setmetatable({ {} }, { __mode = "v" })
    litter(collectgarbage "count" * 0.6)
    for _ = 1, 2000 do keel.task.wait() end
    return weak[1] == nil
  end
]]

local function assert_game_prints(source, expected)
  local result = support.run_script(PRELUDE .. source, { args = { "--fast" } })
  lu.assertEquals(result, { status = 0, stdout = expected, stderr = "" })
end

local function assert_mod_prints(source, expected)
  local mod = support.write_tree {
    ["mod.ini"] = "name = subject\nversion = 1.0\n",
    ["init.lua"] = PRELUDE .. "keel.app.on_start(function() " .. source .. " end)",
  }
  local result =
    support.run_script("", { args = { "--fast", "--mod", mod, "--memory-limit", "4" } })
  lu.assertEquals(result, { status = 0, stdout = expected, stderr = "" })
end

function test_cycles_end_between_frames_with_no_more_allocation()
  assert_game_prints("settle() print(tempt(), tempt())", "true\ttrue\n")
  assert_mod_prints("settle() print(tempt())", "true\n")
end

function test_a_stopped_collector_stays_stopped()
  assert_game_prints(
    [[
      settle()
      collectgarbage "stop"
      print(tempt(), collectgarbage "isrunning")
      collectgarbage "restart"
      settle()
      print(tempt())
    ]],
    "false\tfalse\ntrue\n"
  )
end

function test_a_mode_or_a_tuning_is_left_alone()
  assert_game_prints(
    [[
      settle()
      collectgarbage "generational"
      tempt()
      print(collectgarbage "incremental")
      settle()
      print(tempt())
      collectgarbage("incremental", 400)
      settle()
      print(tempt(), collectgarbage("setpause", 200))
    ]],
    "generational\ntrue\nfalse\t400\n"
  )
end

function test_a_step_counts_for_as_much_as_in_plain_lua()
  local source = 'settle() print(collectgarbage("step", collectgarbage "count" * 1.5 // 1))'
  assert_game_prints(source, "true\n")
  assert_mod_prints(source, "true\n")
end

function test_fast_allocation_stays_in_bounds()
  local source = [[
    settle()
    local base, peak = collectgarbage "count", 0
    for _, rounds_a_frame in ipairs { 1, 10, 300 } do
      for round = 1, 300 do
        litter(100)
        peak = math.max(peak, collectgarbage "count")
        if round %% rounds_a_frame == 0 then keel.task.wait() end
      end
    end
    print(peak < %s)
  ]]
  assert_game_prints(source:format "6 * base", "true\n")
  assert_mod_prints(source:format "4.5 * 1024", "true\n")
end

support.main()
