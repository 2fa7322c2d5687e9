local lu = require "luaunit"
local support = require "tests.cli.support"

local BLOCK = "base:Online Sessions"
local PLAYERS = BLOCK .. ".max_players"
local SECTION = "[" .. BLOCK .. "]\n"

local DEFINITIONS = [[
local Range = keel.structs.define { name = "Range", fields = { { "metres", 5 } } }
local sessions = keel.settings.define {
  name = "Online Sessions",
  fields = {
    { "max_players", 4, type = "integer", min = 1, max = 64,
      label = "Players", category = "Lobby" },
    { "volume", 0.5, category = "Lobby" },
    { "public", false },
    { "mode", "easy", choices = { "easy", "hard" } },
    { "motto", "" },
    { "servers", {}, type = "table" },
  },
}
local aim = keel.settings.define {
  name = "Aim", scope = "user", fields = { { "options", type = "structs", base = Range } },
}
]]

local Game = {}
Game.__index = Game

-- `files` may hold the text of the `user` and `project` settings. `script` runs at the start.
local function new_game(files, script)
  local game = setmetatable({ user = support.temp_dir() }, Game)
  game.path = support.write_tree {
    ["mod.ini"] = "name = base\nversion = 1.0\ntitle = Online\n",
    ["init.lua"] = ("%skeel.app.on_start(function() %s end)"):format(DEFINITIONS, script or ""),
    ["config/settings.ini"] = files.project,
  }
  support.write_tree({ ["settings.ini"] = files.user }, game.user)
  return game
end

function Game:words(command, ...)
  return { command, self.path, "--user-dir", self.user, ... }
end

function Game:settings(...)
  return support.run(self:words("settings", ...))
end

function Game:run(...)
  return support.run(self:words("run", ...))
end

function Game:user_file()
  return support.read_file(self.user .. "/settings.ini")
end

local function assert_prints(result, stdout)
  lu.assertEquals(result, { status = 0, stdout = stdout, stderr = "" })
end

local function assert_fails(result, status, words)
  lu.assertStrContains(result.stderr, words)
  lu.assertEquals(result.status, status)
end

local function new_mod(manifest, script)
  return support.write_tree { ["mod.ini"] = "version = 1.0\n" .. manifest, ["init.lua"] = script }
end

function test_list_and_show_print_a_page()
  local page = [[
Settings > Online
  Sessions [base:Online Sessions], 2 changed
    Lobby
    * max_players = 8                 Players; 1 to 64; default 4
    * volume = 1                      default 0.5; from --set
    Other
      public = false
      mode = "easy"                   one of { "easy", "hard" }
      motto = ""
      servers = {}
]]
  local game = new_game({ user = SECTION .. "max_players = 8" }, 'keel.settings.show "Aim"')
  local listed = game:settings("--set", BLOCK .. ".volume=1")
  lu.assertEquals(listed.stdout:sub(1, #page), page)
  assert_prints(game:run("--set", BLOCK .. ".volume=1"), listed.stdout)
end

function test_get_set_and_reset()
  local game = new_game { project = SECTION .. "max_players = 6\n" }
  assert_prints(game:settings("get", PLAYERS), "6\n")
  lu.assertFalse(support.exists(game.user .. "/settings.ini"))
  assert_prints(game:settings("set", "online sessions.MAX_PLAYERS", "8"), "")
  assert_prints(game:settings("set", BLOCK .. ".volume=-1,5"), "")
  lu.assertEquals(game:user_file(), SECTION .. "max_players = 8\nvolume = -1.5\n")
  assert_prints(game:settings("reset", BLOCK), "")
  lu.assertEquals(game:user_file(), SECTION .. "max_players = 4\n")
  assert_prints(game:settings("get", PLAYERS), "4\n")
end

function test_wrong_commands_say_what_to_do()
  local game = new_game {}
  assert_fails(game:settings "frob", 2, "use list, get, set or reset")
  assert_fails(game:settings("set", "Online", "Sessions.mode", "hard"), 2, "with quotes")
  assert_fails(game:settings("get", BLOCK), 2, "is a whole block")
  assert_fails(game:settings("get", "max_player"), 2, "did you mean '" .. PLAYERS .. "'")
  assert_fails(game:settings("reset", "base:Aimm"), 2, "did you mean 'base:Aim'")
  assert_fails(game:settings("list", "Onlin"), 2, "did you mean 'Online'")
  assert_fails(game:settings("set", BLOCK .. ".servers", "[1,"), 1, "must be JSON; at its column 3")
  assert_fails(game:settings("set", BLOCK .. ".volume", "-1,250"), 1, "write -1250 or -1.25\n")
  assert_fails(game:settings("set", PLAYERS, "65"), 1, "must be at most 64")
  lu.assertFalse(support.exists(game.user .. "/settings.ini"))
end

function test_an_override_wins_and_is_never_saved()
  local script = "print(sessions.max_players) sessions.max_players = 9 sessions.public = true"
  local game = new_game({ user = SECTION .. "max_players = 8\n" }, script)
  assert_prints(game:run("--set", PLAYERS .. "=9"), "9\n")
  lu.assertEquals(game:user_file(), SECTION .. "max_players = 8\npublic = true\n")
end

function test_a_wrong_override_is_a_wrong_command_line()
  local game = new_game {}
  assert_fails(game:run("--set", PLAYERS .. "=many"), 2, "max_players must be an integer")
  assert_fails(game:run("--set", BLOCK .. ".mod=hard"), 2, "did you mean 'mode'")
  assert_fails(game:run("--set", "bsae:Aim.options=[]"), 2, "did you mean 'base:Aim'")
  assert_fails(support.run_script("", { args = { "--set", "a:b.c=1" } }), 2, "no block")
end

function test_the_stored_format_is_written_and_read()
  local fixture = support.read_file "tests/fixtures/settings.ini"
  local writer = new_game(
    {},
    [[sessions.max_players = 8 sessions.volume = 0.25 sessions.public = true sessions.mode = "hard"
    sessions.motto = 'say "hi" ; twice\n' sessions.servers[1] = { host = "a ; b", port = 1 }
    aim.options:set(Range { metres = 9 })]]
  )
  assert_prints(writer:run(), "")
  lu.assertEquals(writer:user_file(), fixture)
  local reader = new_game(
    { user = fixture },
    [[print(sessions.max_players, sessions.volume, sessions.public, sessions.mode, sessions.motto,
      sessions.servers[1].host, aim.options:find(Range).metres)]]
  )
  assert_prints(reader:run(), '8\t0.25\ttrue\thard\tsay "hi" ; twice\n\ta ; b\t9\n')
end

function test_a_file_edited_by_hand_keeps_its_form()
  local text = "; mine\r\n  [ BASE:online sessions ]\r\n\tMax_Players='8' # two teams\r\n"
    .. '\tvolume = 0,75\r\n\tPUBLIC = Yes\r\n\tmode = "HARD"\r\n\tfuture = 1\r\n[gone:Mod]\r\nx=1'
  local script = "print(sessions.max_players, sessions.volume, sessions.public, sessions.mode)"
    .. " sessions.max_players = 9"
  local encodings = {
    function(plain)
      return "\xef\xbb\xbf" .. plain
    end,
    function(plain)
      return "\xff\xfe" .. plain:gsub(".", "%0\0")
    end,
  }
  for _, encode in ipairs(encodings) do
    local game = new_game({ user = encode(text) }, script)
    assert_prints(game:run(), "8\t0.75\ttrue\thard\n")
    lu.assertEquals(game:user_file(), encode((text:gsub("'8'", "9"))))
  end
end

function test_a_file_that_cannot_be_read_is_left_alone()
  local game = new_game { user = "not\0text" }
  assert_fails(game:settings("set", PLAYERS, "8"), 1, "settings.ini: not a text file")
  lu.assertEquals(game:user_file(), "not\0text")
end

function test_changes_go_to_the_project_unless_personal_or_zipped()
  local script = [[print(keel.settings.save_to "project")
    print(sessions.max_players) sessions.max_players = 2 aim.options:set(Range {})]]
  local game = new_game({ user = SECTION .. "max_players = 8\n" }, script)
  assert_prints(game:run(), "true\n8\n")
  local project = support.read_file(game.path .. "/config/settings.ini")
  lu.assertEquals(project, SECTION .. "max_players = 2\n")
  lu.assertStrMatches(game:user_file(), "%[base:Online Sessions%]\n\n%[base:Aim%]\noptions = .*")
  game.path = support.zip(game.path)
  lu.assertStrMatches(game:run().stdout, "nil\t.*is a zip.*\n2\n")
end

function test_a_mod_reads_the_games_settings_and_changes_only_its_own()
  local mod = new_mod(
    "name = chat\ntitle = Chat\nextra_of = base",
    [[local settings = keel.settings
    local own = settings.define { name = "Chat", fields = { { "lines", 5 } } }
    local theirs = settings.get "base:Online Sessions"
    own.lines = 6
    keel.app.on_start(function()
      for _, attempt in ipairs {
        function() theirs.max_players = 1 end,
        function() table.insert(theirs.servers, 1) end,
        function() settings.reset "base:Online Sessions" end,
        function() settings.save_to "project" end,
      } do
        assert(select(2, pcall(attempt)):find "a mod cannot")
      end
      print(settings.undo(), settings.undo(), own.lines, theirs.max_players, settings.command)
      print(settings.location "Chat", settings.pages()[1].blocks[3].extra)
    end)]]
  )
  local result = new_game({}, "sessions.max_players = 8"):run("--mod", mod)
  assert_prints(result, "true\tfalse\t5\t8\tnil\nSettings > Online > Chat\tChat\n")
end

function test_a_listener_that_never_settles_is_an_error()
  local script = [[keel.messages.listen("Keel.Message.Settings.Changed", function()
    sessions.volume = sessions.volume + 1 end) sessions.volume = 1]]
  assert_fails(new_game({}, script):run(), 1, "64")
end

function test_a_block_ends_with_its_package()
  local mod = new_mod("name = bad", 'keel.settings.define { name = "Bad" } error "no"')
  local result = new_game({}, "print(#keel.settings.pages())"):run("--mod", mod)
  lu.assertEquals(result.stdout, "1\n")
end

function test_a_running_game_saves_soon_and_keeps_another_processs_keys()
  local game = new_game(
    {},
    [[sessions.public = true keel.task.wait(1) print "saved" io.flush()
    keel.app.on_quit(function() sessions.mode = "hard" end) keel.task.wait(60)]]
  )
  local process = support.start(game:words "run")
  process:wait_for "saved"
  lu.assertEquals(game:user_file(), SECTION .. "public = true\n")
  assert_prints(game:settings("set", PLAYERS, "8"), "")
  process:signal "TERM"
  process:wait()
  lu.assertEquals(game:user_file(), SECTION .. "public = true\nmax_players = 8\nmode = hard\n")
end

local LARGE = ("; a comment that must survive\n"):rep(2000) .. SECTION

function test_a_full_disk_leaves_the_old_file()
  local game = new_game { user = LARGE }
  local prefix = { "sh", "-c", 'ulimit -f 8; exec "$@"', "-" }
  local result = support.run(game:words("settings", "set", PLAYERS, "8"), { prefix = prefix })
  assert_fails(result, 1, "cannot save the settings")
  lu.assertEquals(game:user_file(), LARGE)
end

-- The comments make the save long enough for some of the kills to land in it.
function test_a_kill_leaves_the_old_file_or_the_new()
  local old = ("; " .. ("x"):rep(4000) .. "\n"):rep(500) .. SECTION
  local game = new_game({}, "sessions.public = true")
  local script = '"$@" & i=0; while [ $(ls -A "$0" | wc -l) -lt 2 ] && [ $i -lt 100 ]; do '
    .. "i=$((i + 1)); done; kill -s KILL $! 2>&-; wait"
  for _ = 1, 3 do
    support.write_tree({ ["settings.ini"] = old }, game.user)
    support.run(game:words "run", { prefix = { "sh", "-c", script, game.user } })
    local text = game:user_file()
    lu.assertTrue(text == old or text == old .. "public = true\n")
    game.user = support.temp_dir()
  end
end

support.main()
