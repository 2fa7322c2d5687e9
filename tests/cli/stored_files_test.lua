-- The second promise: what a player of an earlier release has stored keeps opening.
local lu = require "luaunit"
local processes = require "tests.cli.net_processes"
local support = require "tests.cli.support"
local system = require "tools.system"

local FIXTURE = "tests/fixtures/release_0_1"
local GAME = FIXTURE .. "/game"

-- A copy, since a run may write to it.
local function user_folder()
  local folder = support.temp_dir() .. "/user"
  system.run { "cp", "-R", FIXTURE .. "/user", folder }
  system.run { "chmod", "-R", "u+w", folder }
  return folder
end

function test_saves_snapshots_settings_and_mods_open_whole()
  for _, game in ipairs { GAME, GAME .. ".zip" } do
    local result = support.run { "run", game, "--user-dir", user_folder(), "--", "check" }
    lu.assertEquals(result, { status = 0, stdout = "whole\n", stderr = "" })
  end
end

function test_a_packed_mod_still_passes_the_check()
  local result = support.run { "check", FIXTURE .. "/user/mods/raid.zip", "--game", GAME }
  lu.assertEquals(result.status, 0, result.stderr)
  lu.assertNotStrContains(result.stderr, "warning")
end

-- Saves on servers know their players by these ids.
function test_a_key_and_a_name_give_the_same_id()
  local server = processes.serve(GAME)
  local client = processes.connect(GAME, server.address, "ann", "--user-dir", user_folder())
  lu.assertEquals(client:wait().stdout, "id 0f79b285077c7cbc77f83149\n")
  processes.stop(server)
end

support.main()
