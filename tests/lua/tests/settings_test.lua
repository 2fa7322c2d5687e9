local lu = require "luaunit"
local settings, structs, testing = keel.settings, keel.structs, keel.testing

local CHANNEL = "Keel.Message.Settings.Changed"
local ID = "api:Online Sessions"

-- The misuse stands on the line below `function`.
local function assert_raises(words, misuse)
  local ok, message = pcall(misuse)
  lu.assertFalse(ok)
  local line = debug.getinfo(misuse, "S").linedefined + 1
  lu.assertStrContains(message, ("settings_test.lua:%d:"):format(line))
  lu.assertStrContains(message, words)
end

local function define()
  return settings.define {
    name = "Online Sessions",
    page = "Online",
    fields = {
      { "players", 4, type = "integer", min = 1, max = 64, label = "Seats", category = "Lobby" },
      { "mode", "easy", choices = { "easy", "hard" }, description = "Größe" },
      { "servers", { { port = 1 } }, type = "table" },
    },
  }
end

local function outline(filter)
  local names = {}
  for _, page in ipairs(settings.pages(filter)) do
    for _, block in ipairs(page.blocks) do
      local mark = block.collapsed and "+" or ""
      table.insert(names, ("%s/%s%s %d"):format(page.name, mark, block.name, #block.fields))
    end
  end
  return table.concat(names, ", ")
end

function test_a_change_is_announced_at_once_and_only_if_it_differs()
  local sessions = define()
  local heard = testing.record(CHANNEL)
  sessions.players = 4.0
  sessions.players = 8
  sessions.players = 8
  lu.assertEquals(heard, { { id = ID, key = "players", value = 8, old = 4 } })
  lu.assertEquals(settings.get(ID).players, 8)
  lu.assertIs(settings.get "online sessions", sessions)
end

function test_a_write_deep_in_a_table_is_a_change()
  local sessions = define()
  local heard = testing.record(CHANNEL)
  local server = sessions.servers[1]
  server.port = 2
  table.insert(sessions.servers, "b")
  server.port = 2
  lu.assertEquals(heard, {
    { id = ID, key = "servers", value = { { port = 2 } }, old = { { port = 1 } } },
    { id = ID, key = "servers", value = { { port = 2 }, "b" }, old = { { port = 2 } } },
  })
  settings.undo()
  lu.assertEquals(keel.copy(sessions.servers), { { port = 2 } })
  settings.reset(ID, "servers")
  lu.assertEquals(keel.copy(sessions.servers), { { port = 1 } })
end

function test_a_set_of_structs_is_a_setting()
  local Option = structs.define { name = "Option" }
  local Range = structs.define { name = "Range", extends = Option, fields = { { "metres", 5 } } }
  local block =
    settings.define { name = "Aim", fields = { { "options", type = "structs", base = Option } } }
  local heard = testing.record(CHANNEL)
  block.options:set(Range {})
  block.options:find(Option).metres = 9
  lu.assertEquals(#heard, 2)
  lu.assertEquals(heard[2].old:find(Range).metres, 5)
  lu.assertEquals(heard[2].value:find(Range).metres, 9)
  lu.assertEquals(settings.pages()[1].blocks[1].fields[1].base, "api:Option")
end

function test_a_refused_write_changes_nothing()
  local sessions = define()
  local heard = testing.record(CHANNEL)
  for _, value in ipairs { 65, 2.5, "8", 0 / 0, print } do
    assert_raises("players", function()
      sessions.players = value
    end)
  end
  assert_raises("did you mean 'players'", function()
    sessions.player = 1
  end)
  assert_raises("more than 1 MiB", function()
    sessions.servers[1].name = ("x"):rep(1 << 20)
  end)
  lu.assertEquals(keel.copy(sessions.servers), { { port = 1 } })
  lu.assertEquals(sessions.players, 4)
  lu.assertEquals(heard, {})
  lu.assertFalse(settings.undo())
end

function test_a_reset_is_one_step()
  local sessions = define()
  sessions.players, sessions.mode = 8, "hard"
  lu.assertEquals(settings.pages()[1].blocks[1].changed, 2)
  local heard = testing.record(CHANNEL)
  settings.reset(ID)
  lu.assertEquals({ sessions.players, sessions.mode, #heard }, { 4, "easy", 2 })
  lu.assertEquals(settings.pages()[1].blocks[1].changed, 0)
  lu.assertTrue(settings.undo())
  lu.assertEquals({ sessions.players, sessions.mode, #heard }, { 8, "hard", 4 })
end

function test_what_a_listener_changes_is_undone_with_its_cause()
  local sessions = define()
  keel.messages.listen(CHANNEL, function(change)
    if change.key == "players" then
      sessions.players = math.min(change.value, 10)
      sessions.mode = change.value > 4 and "hard" or "easy"
    end
  end)
  sessions.players = 50
  lu.assertEquals({ sessions.players, sessions.mode }, { 10, "hard" })
  lu.assertTrue(settings.undo())
  lu.assertEquals({ sessions.players, sessions.mode }, { 4, "easy" })
  lu.assertFalse(settings.undo())
end

function test_a_page_describes_its_blocks_and_fields()
  define().players = 8
  local block = settings.pages()[1].blocks[1]
  local fields = block.fields
  block.fields = nil
  lu.assertEquals(
    block,
    { id = ID, name = "Sessions", topic = "Online", collapsed = false, changed = 1 }
  )
  lu.assertEquals(fields[1], {
    key = "players",
    label = "Seats",
    category = "Lobby",
    type = "integer",
    min = 1,
    max = 64,
    value = 8,
    default = 4,
    changed = true,
  })
  lu.assertEquals({ fields[2].label, fields[2].choices }, { "mode", { "easy", "hard" } })
  fields[3].value[1].port = 99
  lu.assertEquals(settings.get(ID).servers[1].port, 1)
end

function test_pages_are_grouped_and_filtered()
  lu.assertEquals(settings.pages(), {})
  define()
  settings.define { name = "Camera", fields = { { "zoom", 1 } } }
  settings.define { name = "Online", page = "online", topic = "Social" }
  lu.assertEquals(outline(), "Online/General 0, Online/+Sessions 3, API Tests/Camera 1")
  lu.assertEquals(
    outline { grouped = false },
    "Online/General 0, Online Sessions/Sessions 3, Camera/Camera 1"
  )
  lu.assertEquals(outline { topic = "online" }, "Online/Sessions 3")
  lu.assertEquals(outline { topic = "Social" }, "Online/General 0")
  lu.assertEquals(outline { search = " LOBBY  seat " }, "Online/Sessions 1")
  lu.assertEquals(outline { search = "GRÖSSE" }, "Online/Sessions 1")
  lu.assertEquals(outline { search = "sessions" }, "Online/Sessions 3")
  lu.assertEquals(outline { search = "zoom", topic = "Online" }, "")
  lu.assertEquals(settings.location(ID), "Settings > Online > Sessions")
  lu.assertEquals(settings.location "Online", "Settings > Online")
end

function test_misuse_raises_at_the_callers_line()
  define()
  local cases = {
    { "did you mean 'api:Online Sessions'", settings.get, "Online Session" },
    { "did you mean 'api:Online Sessions'", settings.location, "base:Online Sessions" },
    { "did you mean 'players'", settings.reset, ID, "player" },
    { "did you mean 'Online'", settings.show, "Onlien" },
    { "project", settings.save_to, "projcet" },
    { "did you mean 'search'", settings.pages, { serach = "x" } },
    { "'name'", settings.define, {} },
    { "already defined", settings.define, { name = "ONLINE  sessions" } },
    { "cannot be the name", settings.define, { name = "a]b" } },
    { "one key", settings.define, { name = "A", fields = { { "fov", 1 }, { "FOV", 1 } } } },
    { "a=b", settings.define, { name = "A", fields = { { "a=b", 1 } } } },
    { "cannot be empty", settings.define, { name = "A", page = "" } },
    { "scope", settings.define, { name = "A", scope = "everyone" } },
  }
  for _, wrong in ipairs { 0 / 0, true } do
    for _, name in ipairs { "define", "get", "pages", "location", "show", "reset", "save_to" } do
      table.insert(cases, { "bad argument #1", settings[name], wrong })
    end
    table.insert(cases, { "bad argument #2", settings.reset, ID, wrong })
    table.insert(cases, { "topic", settings.pages, { topic = wrong } })
    table.insert(cases, { "fields", settings.define, { name = "A", fields = wrong } })
  end
  for _, case in ipairs(cases) do
    assert_raises(case[1], function()
      case[2](table.unpack(case, 3))
    end)
  end
  lu.assertEquals(outline(), "Online/Sessions 3")
end
