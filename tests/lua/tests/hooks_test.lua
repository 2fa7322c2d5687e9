local lu = require "luaunit"
local assert_refused = require "refusal"

local testing, world = keel.testing, keel.world

local function new_echo()
  local Echo = world.component { name = "Echo" }
  function Echo.say(_, ...)
    return ...
  end
  return world.spawn({ components = { Echo = {} } }):get "Echo", Echo
end

local function append(suffix, type)
  return world.hook(type or "Echo", "say", function(next, self, text)
    return next(self, text .. suffix)
  end)
end

function test_the_last_hook_is_outermost_and_the_bare_method_returns()
  local echo, Echo = new_echo()
  local first, second = append "1", append "2"
  lu.assertEquals(echo:say "", "21")
  second:release()
  lu.assertEquals(echo:say "", "1")
  first:release()
  lu.assertIs(echo.say, Echo.say)
end

function test_within_a_package_nothing_is_copied_and_tasks_may_wait()
  local echo = new_echo()
  world.hook("Echo", "say", function(next, ...)
    keel.task.wait()
    return next(...)
  end)
  lu.assertEquals(table.pack(echo:say(print, nil, echo, nil)), { print, nil, echo, n = 4 })
end

function test_hooks_may_come_and_go_during_a_call()
  local echo = new_echo()
  append "1"
  local second, outer = append "2", nil
  outer = world.hook("Echo", "say", function(next, self, text)
    outer:release()
    second:release()
    append "3"
    return next(self, text) .. next(self, text)
  end)
  lu.assertEquals(echo:say "", "11")
  lu.assertEquals(echo:say "", "31")
end

function test_a_hook_on_a_base_wraps_a_derived_method_once()
  local _, Echo = new_echo()
  local Loud = world.component { name = "Loud", extends = Echo }
  function Loud:say(text)
    return Loud.super.say(self, text:upper())
  end
  append("a", Echo)
  append("b", Loud)
  append("c", Echo)
  lu.assertEquals(world.spawn({ components = { Loud = {} } }):get("Loud"):say "", "CBA")
end

function test_lifecycle_methods_are_hooked_even_where_the_type_has_none()
  local heard = {}
  world.component { name = "Plain" }
  for _, method in ipairs { "init", "begin_play", "tick", "end_play" } do
    world.hook("Plain", method, function(next, self, ...)
      table.insert(heard, method)
      return next(self, ...)
    end)
  end
  local actor = world.spawn { components = { Plain = {} } }
  testing.step()
  actor:destroy()
  lu.assertEquals(heard, { "init", "begin_play", "tick", "end_play" })
end

function test_a_tick_hook_reaches_living_components()
  local ticks = 0
  new_echo()
  local hook = world.hook("Echo", "tick", function()
    ticks = ticks + 1
  end)
  testing.step(2)
  hook:release()
  testing.step(2)
  lu.assertEquals(ticks, 2)
end

function test_next_works_only_during_its_call()
  local echo, kept = new_echo(), nil
  world.hook("Echo", "say", function(next, _, action)
    kept = next
    action "failed"
  end)
  echo:say(type)
  assert_refused("works only until then", kept, echo)
  lu.assertErrorMsgContains("failed", echo.say, echo, error)
  assert_refused("works only until then", kept, echo)
end

function test_misuse_is_refused()
  local echo = new_echo()
  assert_refused("did you mean", world.hook, "Ecko", "say", print)
  assert_refused("did you mean 'say'", world.hook, "Echo", "sayy", print)
  assert_refused("type", world.hook, 1, "say", print)
  assert_refused("string expected", world.hook, "Echo", 1, print)
  assert_refused("function expected", world.hook, "Echo", "say")
  assert_refused("at most 255 bytes", world.hook, "Echo", ("x"):rep(256), print)
  world.hook("Echo", "say", function(next, self, is_fatal)
    if is_fatal then
      self.actor:destroy()
    end
    return next(is_fatal and self)
  end)
  lu.assertErrorMsgContains("own `self` first", echo.say, echo)
  assert_refused("with a colon", echo.say, "text")
  lu.assertErrorMsgContains("its component has gone", echo.say, echo, true)
end
