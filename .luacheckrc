std = "lua54"
max_line_length = 100
self = false -- a method need not use self

local writable = { read_only = false, other_fields = true }
local keel = { other_fields = true, fields = { net = writable, storage = writable } }
files["tests/faults"] = { read_globals = { keel = keel } }
files["tests/fixtures"] = { read_globals = { keel = keel } }
files["scripts"] = { read_globals = { keel = keel } }
files["tests/lua"] = { read_globals = { keel = keel } }
files["tests/bench"] = { read_globals = { keel = keel }, globals = { "love" } }

-- luaunit finds tests among the globals, by name.
files["**/*_test.lua"] = { ignore = { "11[123]/[Tt]est.*" } }

-- stylua: ignore
files["premake5.lua"] = {
  std = "min",
  read_globals = {
    "buildoptions", "configuration", "configurations", "files", "filter", "flags", "includedirs",
    "kind", "language", "libdirs", "linkoptions", "links", "location", "objdir", "path", "project",
    "solution", "symbols", "targetdir",
    os = { fields = { "getcwd", "isfile", "matchfiles", "mkdir" } },
  },
}
