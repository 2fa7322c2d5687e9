local lu = require "luaunit"
local clock, task, testing, world = keel.clock, keel.task, keel.testing, keel.world

local function raises(text, ...)
  lu.assertErrorMsgContains(text, ...)
end

local function health()
  return world.component {
    name = "Health",
    fields = { { "hp", 100, min = 0 }, { "items", {}, type = "table" } },
  }
end

-- A type that notes each call of those methods as "name.method argument".
local function noting(log, name, methods)
  local Type = world.component { name = name }
  for method in methods:gmatch "%S+" do
    Type[method] = function(_, reason)
      table.insert(log, name .. "." .. method .. (type(reason) == "string" and " " .. reason or ""))
    end
  end
  return Type
end

local function add(Type, fields)
  return world.spawn({}):add(Type, fields)
end

TestComponents = {}

function TestComponents.test_declared_fields_are_checked_and_others_are_private()
  local self = add(health(), { hp = 80 })
  self.note = print
  table.insert(self.items, { count = 1 })
  self.items[1].count = 3
  lu.assertEquals({ self.hp, self.items[1].count, self.absent }, { 80, 3 })
  lu.assertIs(rawget(self, "note"), print)
  lu.assertIs(self.actor:get "Health", self)
  raises("must be at least 0", function()
    self.hp = -1
  end)
  lu.assertEquals(self.hp, 80)
end

function TestComponents.test_a_derived_type_inherits_and_is_found()
  local Health = health()
  function Health:hurt(amount)
    self.hp = self.hp - amount
  end
  local Armour = world.component { name = "Armour", extends = Health, fields = { { "hp", 50 } } }
  function Armour:hurt(amount)
    Armour.super.hurt(self, amount / 2)
  end
  local armour = add(world.component { name = "Plate", extends = "Armour" })
  armour.actor:get(Health):hurt(10)
  lu.assertEquals(armour.hp, 45)
  local plain = armour.actor:add(Health)
  lu.assertIs(armour.actor:get(Health), plain)
  lu.assertNil(add(Health).actor:get(Armour))
  lu.assertEquals(world.count { component = Armour }, 1)
end

function TestComponents.test_a_scripts_names_win()
  local Type = world.component { name = "T", fields = { { "actor", "Ann" }, { "is_valid", 1 } } }
  function Type.set_tick()
    return "mine"
  end
  local self = add(Type)
  lu.assertEquals({ self.actor, self.is_valid, self:set_tick() }, { "Ann", 1, "mine" })
end

function TestComponents.test_a_spawn_is_initialised_before_it_plays_and_ends_newest_first()
  local log = {}
  local A = noting(log, "A", "begin_play end_play")
  noting(log, "B", "init begin_play end_play")
  noting(log, "C", "init begin_play end_play")
  function A:init()
    self.actor:add "C"
  end
  local actor = world.spawn { components = { A = {}, B = {} } }
  lu.assertEquals({ actor:remove "B", actor:remove "B" }, { true, false })
  actor:destroy()
  lu.assertEquals(
    table.concat(log, ","),
    "C.init,B.init,A.begin_play,B.begin_play,C.begin_play,"
      .. "B.end_play removed,C.end_play destroyed,A.end_play destroyed"
  )
end

function TestComponents.test_any_callback_may_remove_or_destroy_its_own()
  for _, method in ipairs { "init", "begin_play", "tick", "end_play" } do
    for _, verb in ipairs { "remove", "destroy" } do
      local ends, Type = 0, world.component { name = method .. verb }
      local function act(self)
        self.actor[verb](self.actor, Type)
      end
      Type[method] = act
      function Type:end_play()
        ends = ends + 1
        act(self)
      end
      local actor = world.spawn {}
      actor:add(Type)
      testing.step(2)
      if method == "end_play" then
        actor:remove(Type)
      end
      lu.assertEquals(world.count { component = Type }, 0)
      lu.assertEquals(ends, method == "init" and 0 or 1, method .. verb)
    end
  end
end

function TestComponents.test_what_is_bound_ends_with_it()
  local self = add(health())
  local timer = task.every(1, print):bind(self)
  self.actor:remove "Health"
  lu.assertFalse(timer:is_valid())
end

function TestComponents.test_a_dead_component_raises_by_name()
  local self = world.spawn({ name = "hero" }):add(health())
  local set_tick, items = self.set_tick, self.items
  lu.assertTrue(self:is_valid())
  self.actor:destroy()
  lu.assertFalse(self:is_valid())
  items[1] = "harmless"
  raises(':Health of actor 1 "hero" is gone', function()
    return self.hp
  end)
  raises("cannot use 'hp'", function()
    self.hp = 1
  end)
  raises('"hero" (gone)', set_tick, self, true)
  for _, method in ipairs { "add", "get", "remove" } do
    raises("hero", self.actor[method], self.actor, "Health")
  end
end

function TestComponents.test_misuse_is_refused()
  local self = add(health())
  local actor = self.actor
  for _, method in ipairs { "add", "get", "remove" } do
    raises("component type or its name expected", actor[method], actor, {})
    raises("component type or its name expected", actor[method], actor)
    raises("did you mean", actor[method], actor, "Helth")
    raises("bad argument #1", actor[method], 5, "Health")
  end
  raises("already has a", actor.add, actor, "Health")
  raises("did you mean 'items'", add, "Health", { item = {} })
  raises("a table of fields expected", add, "Health", 5)
  raises("already defined at", health)
  raises("table expected", world.component, "Health")
  raises("did you mean 'fields'", world.component, { name = "X", field = {} })
  raises(
    "option 'extends': component type or its name expected",
    world.component,
    { name = "X", extends = self }
  )
  raises("true, false or seconds", self.set_tick, self, "1")
  raises("bad argument #2", self.set_tick, self, -1)
  raises("with a colon", self.set_tick, false)
  raises("with a colon", self.is_valid, {})
end

TestTicks = {}

function TestTicks.test_an_interval_gets_the_time_since_its_last_tick()
  local Type, steps = world.component { name = "T" }, {}
  function Type.tick(_, dt)
    table.insert(steps, math.floor(dt * 60 + 0.5))
  end
  local self = add(Type)
  self:set_tick(2.5 / 60)
  testing.step(10)
  self:set_tick(false)
  testing.step(10)
  self:set_tick(true)
  testing.step()
  clock.set_paused(true)
  testing.step(10)
  lu.assertEquals(steps, { 3, 2, 3, 2, 1 })
end

function TestTicks.test_ticks_and_number_fields_make_no_garbage()
  local Health = health()
  function Health:tick(dt)
    self.hp = self.hp + dt
  end
  for index = 1, 200 do
    add(Health):set_tick(index % 2 == 0 or 0.01)
  end
  testing.step(2)
  collectgarbage "stop"
  local before = collectgarbage "count"
  testing.step(100)
  lu.assertTrue(collectgarbage "count" - before < 2)
end

-- The model is a list in the order of joining, walked as it stood when the frame began.
function TestTicks.test_random_changes_in_mid_loop_match_a_model()
  math.randomseed(4)
  local Type, all, order, pending = world.component { name = "T" }, {}, {}, {}
  local function drop(self)
    for _, list in ipairs { order, pending } do
      for index = #list, 1, -1 do
        if list[index] == self then
          table.remove(list, index)
        end
      end
    end
  end
  local function join()
    table.insert(all, add(Type))
    table.insert(order, all[#all])
  end
  local ticks = 0
  function Type:tick()
    ticks = ticks + 1
    assert(table.remove(pending, 1) == self, "out of turn")
    local other, choice = all[math.random(#all)], math.random(12)
    if choice == 1 and #order < 50 then
      join()
    elseif choice <= 4 and other:is_valid() then
      drop(other)
      if choice == 2 then
        other.actor:destroy()
      else
        other:set_tick(false)
        other:set_tick(true)
        table.insert(order, other)
      end
    end
  end
  for _ = 1, 40 do
    join()
  end
  for _ = 1, 60 do
    pending = { table.unpack(order) }
    testing.step()
    lu.assertEquals(#pending, 0)
  end
  lu.assertTrue(ticks > 1000)
end
