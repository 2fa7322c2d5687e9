-- keel.pc and keel-static.pc.
--
-- What libkeel.a needs is written as flags. As `Requires.private`, pkg-config would demand all of
-- those development packages of someone who links libkeel.so.

local FILE = [[
prefix=$prefix
libdir=${prefix}/$libraries
includedir=${prefix}/include
screendir=${prefix}/$screen
stubsdir=${prefix}/$stubs

Name: Keel
Description: A foundation for games written in Lua, as a $kind library
Version: $version
Requires: lua5.4
Cflags: -I${includedir}
]]

local function escape(path)
  return (path:gsub("[%s\\'\"#]", "\\%0"))
end

local function field(name, flags)
  return name .. ": " .. table.concat(flags, " "):gsub(" +", " "):gsub(" $", "") .. "\n"
end

-- Commas and colons cannot be written in a run path.
local function run_path(place, variable)
  local can_be_written = not (place.prefix .. place.libraries):find "[,:]"
  return can_be_written and ("-Wl,-rpath,${%s}"):format(variable) or ""
end

local function head(kind, place, facts)
  return (
    FILE:gsub("%$(%l+)", {
      kind = kind,
      prefix = escape(place.prefix),
      libraries = escape(place.libraries),
      screen = facts.screen,
      stubs = facts.stubs,
      version = facts.version,
    })
  )
end

---@param build package.Build
---@param place package.Place
---@param facts { version: string, screen: string, stubs: string } the folders are from the prefix
---@return string shared, string static
return function(build, place, facts)
  local to_library = place.prefix == "/usr" and "" or run_path(place, "libdir")
  -- libkeel.so finds the screen module from its own place, which a part of an engine cannot.
  local for_archive = run_path(place, "screendir") .. " " .. build.archive_flags
  local shared = head("shared", place, facts)
    .. field("Libs", { "-L${libdir}", to_library, "-lkeel", build.sanitizers })
    .. field("Libs.private", { for_archive })
  local static = head("static", place, facts)
    .. field("Libs", { "-L${libdir} -l:libkeel.a", for_archive, build.sanitizers })
  return shared, static
end
