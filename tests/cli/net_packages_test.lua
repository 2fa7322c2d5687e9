local lu = require "luaunit"
local support = require "tests.cli.support"

-- Runs `body` as the one test of a game with these mods, after the client `ann` has joined.
local function run_test(mods, body)
  local prelude = [[
    local lu, testing = require "luaunit", keel.testing
    local function state(client, name)
      return client:eval(([=[
        for _, mod in ipairs(keel.mods.list()) do
          if mod.name == %q then return mod.state, mod.reason end
        end
      ]=]):format(name))
    end
    function test_it()
      local ann = testing.client "ann"
      ann:eval "keel.net.on_disconnect(function(why) reason = why end)"
  ]]
  local game = support.write_tree {
    ["mod.ini"] = "name = base\nversion = 1.0.0\n",
    ["init.lua"] = "",
    ["tests/it_test.lua"] = prelude .. body .. " end",
  }
  local arguments = { "test", game }
  for _, mod in ipairs(mods) do
    table.insert(arguments, "--mod")
    table.insert(
      arguments,
      support.write_tree {
        ["mod.ini"] = ("name = %s\nversion = 1.0.0\n%s\n"):format(mod[1], mod[2] or ""),
        ["init.lua"] = mod[3] or "",
      }
    )
  end
  local result = support.run(arguments)
  lu.assertEquals(result.status, 0, result.stdout .. result.stderr)
  return result.stdout .. result.stderr
end

function test_a_mod_stopped_on_the_server_stops_on_its_clients()
  run_test(
    { { "weather" }, { "storms", "depends = weather" }, { "hud", "side = client" } },
    [[
      keel.mods.unload "weather"
      keel.mods.unload "hud"
      testing.step(5)
      local weather, why = state(ann, "weather")
      lu.assertEquals({ weather, (state(ann, "storms")) }, { "stopped", "stopped" })
      lu.assertStrContains(why, "it stopped on the server: the game unloaded it")
      lu.assertEquals(state(ann, "hud"), "loaded")
      lu.assertEquals(ann:eval "return keel.net.mode()", "client")

      local late = testing.client "late"
      testing.step(5)
      lu.assertEquals(state(late, "weather"), "stopped")
      lu.assertEquals(late:eval "return keel.net.mode()", "client")
    ]]
  )
end

function test_a_client_leaves_when_a_shared_mod_stops_there()
  run_test(
    { { "weather" }, { "hud", "side = client" } },
    [[
      ann:eval "keel.mods.unload 'hud'"
      testing.step(5)
      lu.assertEquals(ann:eval "return keel.net.mode()", "client")
      ann:eval "keel.mods.unload 'weather'"
      testing.step(5)
      lu.assertEquals(ann:eval "return keel.net.mode()", "standalone")
      lu.assertStrContains(ann:eval "return reason", "weather was stopped on the client: the game")

      ann:eval(("keel.net.connect(%q)"):format(keel.net.address()))
      testing.step(10)
      lu.assertEquals(ann:eval "return keel.net.mode()", "standalone")
      lu.assertStrContains(ann:eval "return reason", "weather")
      lu.assertNotStrContains(ann:eval "return reason", "was stopped on the client")
    ]]
  )
end

function test_calls_from_another_package_are_routed_and_a_drop_is_told()
  local guns = [[
    local Gun = keel.world.component { name = "Gun", rpc = { fire = { to = "server" } } }
    function Gun:fire(angle) keel.messages.send("Fired", { angle, keel.net.caller() }) end
  ]]
  local output = run_test(
    { { "guns", "", guns } },
    [[
      local fired = testing.record "Fired"
      local gun = { ["guns:Gun"] = {} }
      keel.world.spawn { name = "own", components = gun, net = { owner = ann.player } }
      keel.world.spawn { name = "other", components = gun, net = {} }
      testing.step(5)
      ann:eval "keel.world.find('own'):get('guns:Gun'):fire(1)"
      ann:eval "for _ = 1, 100 do keel.world.find('other'):get('guns:Gun'):fire(2) end"
      testing.step(5)
      lu.assertEquals(fired, { { 1, ann.player } })
    ]]
  )
  local _, count = output:gsub("is dropped: this client does not own", "")
  lu.assertEquals(count, 20, output)
end

function test_a_joiner_hears_what_on_join_sends_after_the_settings()
  local greeter = [[
    local rules = keel.settings.define {
      name = "Rules", scope = "server", fields = { { "lives", 3 } },
    }
    if keel.net.is_server() then rules.lives = 5 end
    local Hud = keel.world.component { name = "Hud", rpc = { show = { to = "client" } } }
    function Hud:show(player)
      keel.messages.send("Shown", { player.name, rules.lives }, { to = "server" })
    end
    keel.messages.accept "Shown"
    keel.players.on_join(function(player)
      if keel.net.is_server() then
        local actor = keel.world.spawn { components = { Hud = {} }, net = { owner = player } }
        actor:get("Hud"):show(player)
      end
    end)
  ]]
  run_test(
    { { "greeter", "", greeter } },
    [[
      testing.step(5)
      local shown = testing.record "Shown"
      testing.client "bob"
      testing.step(5)
      lu.assertEquals(shown, { { "bob", 5 } })
    ]]
  )
end

function test_a_failing_method_is_reported_and_spares_its_caller()
  local result = support.run_script [[
    local methods = { to = "server" }
    local Gun = keel.world.component {
      name = "Gun", rpc = { jam = methods, wait = methods, missing = methods, again = methods },
    }
    function Gun:jam() error "jammed" end
    function Gun:wait() keel.task.wait() end
    function Gun:again() self:again() end
    local gun = keel.world.spawn({ components = { Gun = {} } }):get "Gun"
    gun:jam()
    gun:wait()
    gun:missing()
    gun:again()
    print("went on", keel.net.caller())
  ]]
  lu.assertEquals(result.status, 1, result.stderr)
  lu.assertEquals(result.stdout, "went on\tnil\n")
  for _, words in ipairs {
    "jammed",
    "cannot wait here",
    "declares the rpc 'missing', but has no such method",
  } do
    lu.assertStrContains(result.stderr, words)
  end
end

function test_unchecked_values_from_a_client_give_a_few_warnings_and_no_failure()
  local bank = [[
    local Bank = keel.world.component {
      name = "Bank",
      fields = { { "gold", 0 } },
      rpc = { add = { to = "server", reliable = true }, store = { to = "server" } },
    }
    function Bank:add(amount) self:store(amount) end
    function Bank:store(amount) self.gold = self.gold + amount end
    keel.messages.accept "Say"
    keel.messages.listen("Say", function(line) print(line.text:upper()) end)
  ]]
  local output = run_test(
    { { "bank", "", bank } },
    [[
      local vault = keel.world.spawn {
        components = { ["bank:Bank"] = {} },
        net = { owner = ann.player },
      }
      testing.step(4)
      ann:eval([=[
        local bank = (...):get "bank:Bank"
        keel.messages.send("Say", 7, { to = "server" })
        for _ = 1, 200 do bank:add {} end
        bank:add(3)
      ]=], vault)
      testing.step(4)
      lu.assertEquals(vault:get("bank:Bank").gold, 3)
    ]]
  )
  lu.assertStrContains(
    output,
    "the message on Say by ann is refused, as it raised: bank:init.lua:9"
  )
  lu.assertStrContains(output, "'add' on bank:Bank by ann, which has no `validate`, is refused")
  lu.assertEquals(select(2, output:gsub("is refused", "")), 20)
end

function test_an_effect_that_is_not_written_yet_is_only_a_warning()
  local result = support.run_script [[
    local Gun = keel.world.component { name = "Gun", rpc = { flash = { to = "multicast" } } }
    keel.world.spawn({ components = { Gun = {} }, net = {} }):get(Gun):flash()
  ]]
  lu.assertEquals(result.status, 0, result.stderr)
  lu.assertStrContains(result.stderr, "the call of 'flash' does nothing")
end

function test_a_reload_declares_anew()
  local source = [[
    local Gun = keel.world.component { name = "Gun", rpc = %s }
    function Gun:fire() print "= fired" return "plain" end
  ]]
  local folder = support.write_tree {
    ["mod.ini"] = "name = base\nversion = 1\n",
    ["init.lua"] = "require 'gun' gun = keel.world.spawn({ components = { Gun = {} } }):get 'Gun'",
    ["gun.lua"] = source:format "nil",
  }
  local typed = {}
  for _, text in ipairs {
    source:format "{ fire = { to = 'server', validate = function() print '= refused' end } }",
    source:format "{ fire = { to = 'server' } }" .. "error 'broken'",
    source:format "{ fire = { to = 'server' } }",
    source:format "nil",
  } do
    local save = "do local file <close> = io.open(%q, 'w'); file:write(%q) end"
    table.insert(typed, save:format(folder .. "/gun.lua", (text:gsub("\n", " "))))
    table.insert(typed, ":reload\nprint('= ' .. (gun:fire() or 'routed'))\n")
  end
  local result = support.run({ "repl", folder }, { stdin = table.concat(typed, "\n") })
  local said = {}
  for word in result.stdout:gmatch "= (%a+)" do
    table.insert(said, word)
  end
  lu.assertEquals(
    table.concat(said, " "),
    "refused routed refused routed fired routed fired plain",
    result.stdout .. result.stderr
  )
end

support.main()
