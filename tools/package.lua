-- Usage: lua5.4 tools/package.lua install BUILD   with $PREFIX, $LIBDIR and $DESTDIR
--        lua5.4 tools/package.lua uninstall       with $PREFIX and $DESTDIR
--        lua5.4 tools/package.lua archive         with $DISTDIR
--        lua5.4 tools/package.lua deb BUILD       with $DISTDIR
-- BUILD is three words: the fields of a package.Build, in their order.
local installation = require "tools.package.installation"
local make_archive = require "tools.package.archive"
local make_deb = require "tools.package.deb"
local system = require "tools.system"

local function variable(name)
  local value = os.getenv(name)
  return value ~= "" and value or nil
end

-- Most shells leave the tilde of `make PREFIX=~/.local` as it is.
local function absolute(path)
  local expanded = path:gsub("^~%f[/\0]", { ["~"] = os.getenv "HOME" })
  return (system.run({ "realpath", "-m", "-s", "--", expanded }):gsub("/$", ""))
end

-- From anywhere else, libkeel.so would not find the screen module.
local function library_folder(prefix)
  local wanted = variable "LIBDIR" or "lib"
  local path = absolute(wanted:find "^[/~]" and wanted or prefix .. "/" .. wanted)
  local folder = path:sub(1, #prefix + 1) == prefix .. "/" and path:sub(#prefix + 2) or ""
  if not folder:gsub("^lib/", ""):find "^[^/]+$" then
    local rule = "must be a folder right inside PREFIX or PREFIX/lib, such as lib64"
    error(("LIBDIR is '%s', but %s"):format(wanted, rule), 0)
  end
  return folder
end

local function chosen_place()
  local prefix = variable "PREFIX" or error("PREFIX is empty: name a folder, such as /usr/local", 0)
  local stage = variable "DESTDIR"
  prefix = absolute(prefix)
  return {
    prefix = prefix,
    root = (stage and absolute(stage) or "") .. prefix,
    libraries = library_folder(prefix),
  }
end

local function dist_folder()
  local folder = absolute(variable "DISTDIR" or "build/dist")
  system.run { "mkdir", "-p", folder }
  return folder
end

local goals = {}

function goals.install(build)
  local place = chosen_place()
  installation.install(build, place)
  print("Installed " .. place.root .. "/bin/keel")
end

function goals.uninstall()
  local place = chosen_place()
  installation.uninstall(place.root)
  print("Removed Keel from " .. place.root)
end

function goals.archive()
  print("Wrote " .. make_archive(dist_folder()))
end

function goals.deb(build)
  print("Wrote " .. make_deb(build, dist_folder()))
end

local build = { folder = arg[2], archive_flags = arg[3], sanitizers = arg[4] }
local succeeded, failure = pcall(goals[arg[1]], build)
if not succeeded then
  io.stderr:write("error: ", tostring(failure), "\n")
  os.exit(false)
end
