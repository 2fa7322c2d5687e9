-- Both machines run one script, and a client must still see each shared actor once.
local lu = require "luaunit"
local processes = require "tests.cli.net_processes"
local support = require "tests.cli.support"

function test_a_reload_on_a_client_does_not_double_the_shared_actors()
  local source = [[
    keel.world.spawn { tags = { "Chest" }, net = {} }
    keel.world.spawn { tags = { "Chest" } }
    keel.task.spawn(function()
      local function roles()
        local found = {}
        for chest in keel.world.each { tag = "Chest" } do
          found[#found + 1] = chest:local_role()
        end
        table.sort(found)
        return table.concat(found, " ")
      end
      repeat keel.task.wait() until roles():find "simulated"
      keel.task.wait()
      print(VERSION .. ": " .. roles() .. ".")
    end)
  ]]
  local server = processes.serve(processes.game(source))
  local game = processes.game((source:gsub("VERSION", "'first'")))
  local client = processes.join(game, server, "red", "--watch")
  client:wait_for "first: "
  do
    local file <close> = assert(io.open(game .. "/init.lua", "w"))
    file:write((source:gsub("VERSION", "'second'")))
  end
  client:wait_for "second: "
  lu.assertStrContains(processes.stop(client).stdout, "second: authority simulated.")
  processes.stop(server)
end

function test_a_start_after_the_join_does_not_double_them_and_a_reconnect_needs_no_step()
  local game = support.write_tree {
    ["mod.ini"] = "name = base\nversion = 1.0.0\n",
    ["init.lua"] = [[
      keel.app.on_start(function() keel.world.spawn { tags = { "Chest" }, net = {} } end)
    ]],
    ["tests/it_test.lua"] = [[
      local lu, testing = require "luaunit", keel.testing
      local COUNT = "return keel.world.count { tag = 'Chest' }"
      function test_it()
        local ann = testing.client "ann"
        testing.start()
        testing.step(4)
        lu.assertEquals(ann:eval(COUNT), 1)
        for _, leave in ipairs { ann.cut, ann.disconnect } do
          leave(ann)
          ann:reconnect()
          lu.assertEquals(ann:eval(COUNT), 1)
          lu.assertEquals(ann:eval "return keel.players.me().id", "ann")
        end
        ann:eval "keel.world.spawn { tags = { 'Chest' }, net = {} }"
        testing.step(4)
        lu.assertEquals(ann:eval(COUNT), 2)
      end
    ]],
  }
  local result = support.run { "test", game }
  lu.assertEquals(result.status, 0, result.stdout .. result.stderr)
end

support.main()
