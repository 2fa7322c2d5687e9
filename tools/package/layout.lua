-- Which file goes where in an installation.
--
-- Nothing goes to share/keel/: under the prefix ~/.local, that is where players' saves are.
local bash_completion = require "tools.package.bash_completion"
local fish_completion = require "tools.package.fish_completion"
local manual_page = require "tools.package.manual_page"
local pkg_config = require "tools.package.pkg_config"
local read_program = require "tools.package.commands"
local system = require "tools.system"
local zsh_completion = require "tools.package.zsh_completion"

---@class package.Build
---@field folder string of a built configuration
---@field archive_flags string what a program that links libkeel.a needs besides
---@field sanitizers string the flags of those that the configuration has

---@class package.Place
---@field prefix string where Keel will be found, with no slash at the end
---@field root string where its files are written: the prefix, under any staging folder
---@field libraries string the folder of libkeel, from the prefix

local MANUAL = "share/doc/keel"
local EXAMPLE = MANUAL .. "/examples/dungeon.zip"
local SCREEN = "lib/keel"
local STUBS = "share/keel-stubs"

local function copy(from, to)
  system.run { "install", "-D", "--no-target-directory", "-m", "644", from, to }
end

local function copy_program(from, to)
  system.run { "install", "-D", "-m", "755", from, to }
end

local function copy_into(folder, paths)
  system.run { "mkdir", "-p", folder }
  system.run { "cp", "-R", "-t", folder, table.unpack(paths) }
end

local function link(target, path)
  system.run { "mkdir", "-p", path:match "^(.*)/" }
  system.run { "ln", "-s", target, path }
end

local function add_libraries(build, folder, version)
  local headers = system.run { "readelf", "--dynamic", build.folder .. "/libkeel.so" }
  local soname = assert(headers:match "SONAME[^\n]*%[(.-)%]", "libkeel.so has no soname")
  local file = "libkeel.so." .. version
  copy(build.folder .. "/libkeel.a", folder .. "/libkeel.a")
  copy_program(build.folder .. "/libkeel.so", folder .. "/" .. file)
  link(file, folder .. "/" .. soname)
  link(soname, folder .. "/libkeel.so")
end

-- What the pages link to is where it is in the sources.
local function add_manual(build, root)
  local manual = root .. "/" .. MANUAL
  copy_into(manual, { "README.md", "LICENSE", "docs" })
  copy_into(manual .. "/scripts", { "scripts/examples" })
  link("scripts/examples", manual .. "/examples")
  link("../../../../../include/keel.h", manual .. "/host/include/keel.h")
  system.run {
    build.folder .. "/keel",
    "pack",
    "scripts/examples/dungeon",
    "-o",
    root .. "/" .. EXAMPLE,
  }
end

local function generated_files(build, program, place)
  local stubs = place.prefix .. "/" .. STUBS
  local packages = place.libraries .. "/pkgconfig/"
  local shared, static =
    pkg_config(build, place, { version = program.version, screen = SCREEN, stubs = STUBS })
  return {
    ["share/man/man1/keel.1"] = manual_page(program, {
      stubs = stubs,
      example = place.prefix .. "/" .. EXAMPLE,
      readme = place.prefix .. "/" .. MANUAL .. "/README.md",
    }),
    ["share/bash-completion/completions/keel"] = bash_completion(program),
    ["share/zsh/site-functions/_keel"] = zsh_completion(program),
    ["share/fish/vendor_completions.d/keel.fish"] = fish_completion(program),
    [packages .. "keel.pc"] = shared,
    [packages .. "keel-static.pc"] = static,
  }
end

--- Fills `place.root`, which must be new or empty.
---@param build package.Build
---@param place package.Place
return function(build, place)
  local root = place.root
  local program = read_program(build.folder .. "/keel")
  copy_program(build.folder .. "/keel", root .. "/bin/keel")
  copy_program(build.folder .. "/libkeel_screen.so", root .. "/" .. SCREEN .. "/libkeel_screen.so")
  add_libraries(build, root .. "/" .. place.libraries, program.version)
  copy("host/include/keel.h", root .. "/include/keel.h")
  copy_into(root .. "/" .. STUBS, { "build/stubs/." })
  add_manual(build, root)
  for path, text in pairs(generated_files(build, program, place)) do
    system.write(root .. "/" .. path, text)
  end
  system.run { "chmod", "-R", "u+w,go=rX", root }
end
