local lu = require "luaunit"
local refusal = require "refusal"
local profile = keel.profile

function test_a_zone_needs_a_name()
  refusal("string expected", profile.zone)
  refusal("string expected", profile.zone, 7)
  refusal("string expected", profile.zone, {})
end

function test_a_zone_has_no_fields()
  local zone <close> = profile.zone "a"
  refusal("keel.Zone is read-only", function()
    zone.name = "b"
  end)
end

function test_an_error_passes_through_a_zone()
  lu.assertErrorMsgContains("boom", function()
    local zone <close> = profile.zone "a"
    local _ <close> = zone
    error "boom"
  end)
end

function test_without_a_trace_zones_make_no_garbage()
  local function growth()
    local before = collectgarbage "count"
    for _ = 1, 1000 do
      local _ <close> = profile.zone "a"
    end
    return collectgarbage "count" - before
  end
  collectgarbage "stop"
  growth()
  lu.assertEquals(growth(), 0)
end

function test_packages_count_lua_and_core_memory_apart()
  collectgarbage()
  local before = profile.packages()[1]
  local text = ("x"):rep(1 << 20)
  local hold <close> = keel.loading.add_hold(text:sub(1, 1 << 16))
  local after = profile.packages()[1]
  lu.assertTrue(hold:is_valid())
  lu.assertTrue(after.lua_memory - before.lua_memory >= #text)
  lu.assertAlmostEquals(after.core_memory - before.core_memory, 1 << 16, 4096)
  lu.assertEquals(after.memory, after.lua_memory + after.core_memory)
end
