-- How a file is replaced on the disk, seen through a settings file. settings_test.lua has the full
-- disk and the kill.
local lu = require "luaunit"
local support = require "tests.cli.support"

local SCRIPT = 'keel.settings.define { name = "Sound", fields = { { "volume", 1 } } }.volume = 7'

local function shell(folder, command)
  local result = support.run_program({ "sh", "-ec", command }, { cwd = folder })
  lu.assertEquals(result.status, 0, result.stderr)
  return result.stdout
end

-- Prepares a user folder with a shell command, and saves a setting there.
local function save_after(command)
  local folder = support.temp_dir()
  shell(folder, command)
  return folder, support.run_script(SCRIPT, { args = { "--user-dir", folder } })
end

local function contents(folder)
  return shell(folder, "find . -mindepth 1 -printf '%y %P\\n' | sort")
end

function test_the_mode_is_kept_and_nothing_is_left_behind()
  local folder = save_after "touch settings.ini; chmod 604 settings.ini"
  lu.assertStrContains(support.read_file(folder .. "/settings.ini"), "volume = 7")
  lu.assertEquals(shell(folder, "stat -c %a settings.ini"), "604\n")
  lu.assertEquals(contents(folder), "f settings.ini\n")
end

function test_a_link_is_followed_even_to_a_file_that_is_not_there_yet()
  for _, preparation in ipairs { "mkdir kept; touch kept/real.ini", "true" } do
    local folder = save_after(preparation .. "; ln -s kept/real.ini settings.ini")
    lu.assertStrContains(support.read_file(folder .. "/kept/real.ini"), "volume = 7")
    lu.assertEquals(contents(folder), "d kept\nf kept/real.ini\nl settings.ini\n")
  end
end

function test_what_is_not_a_file_is_left_alone()
  for kind, command in pairs { p = "mkfifo", d = "mkdir", l = "ln -s settings.ini" } do
    local folder, result = save_after(command .. " settings.ini")
    lu.assertStrContains(result.stderr, "settings.ini")
    lu.assertEquals(contents(folder), kind .. " settings.ini\n")
  end
end

support.main()
