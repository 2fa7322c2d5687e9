-- The build description: a library per layer, the keel program, and a program per core test.
-- It keeps to what premake 5 and premake 4.3 both accept. The Makefile runs it for you.

-- stylua: ignore
local COMMON_FLAGS = {
  "-std=c11", "-fPIC", "-fno-semantic-interposition", "-fno-math-errno",
  "-ffp-contract=off", -- fused multiply-adds would make results differ between machines
  "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wmissing-prototypes", "-Wstrict-prototypes",
  "-Wformat=2", "-Wno-format-nonliteral", "-Wundef", "-Wvla", "-Wwrite-strings",
  "-Werror=implicit-function-declaration",
}

-- Native Lua modules look for Lua's functions in the program.
local LINK_FLAGS = { "-Wl,--as-needed", "'-Wl,--export-dynamic-symbol=lua*'" }

-- The layers call each other in small steps, which pays only if those are inlined across files.
-- clang needs another linker for that.
local LTO = not (os.getenv "CC" or ""):find "clang" and "-flto=auto" or nil

local SANITIZE = "-fsanitize=address,undefined,float-cast-overflow"
local CONFIGURATIONS = {
  { name = "release", compile = { "-O2", "-DNDEBUG", LTO }, link = { "-O2", LTO } },
  {
    name = "sanitize",
    compile = {
      "-O1",
      SANITIZE,
      "-fno-sanitize-recover=all",
      "-fno-omit-frame-pointer",
      "-DKEEL_NO_VECTORS",
    },
    link = { SANITIZE },
  },
  { name = "thread", compile = { "-O1", "-fsanitize=thread" }, link = { "-fsanitize=thread" } },
}

local function join(...)
  local joined = {}
  for _, list in ipairs { ... } do
    for _, item in ipairs(list) do
      table.insert(joined, item)
    end
  end
  return joined
end

-- What each layer may use, by pkg-config name.
local CORE_LIBRARIES = { "jansson", "libmd", "libutf8proc", "zlib" }
local BINDINGS_LIBRARIES = join(CORE_LIBRARIES, { "lua5.4" })
local HOST_LIBRARIES =
  join(BINDINGS_LIBRARIES, { "libzip", "libdeflate", "libuv", "libenet", "spng", "libturbojpeg" })
local SCREEN_LIBRARIES = { "sdl2", "freetype2", "spng" }
local SYSTEM_FLAGS = { "-D_GNU_SOURCE" }

local function select_configuration(name)
  if filter then
    filter("configurations:" .. name)
  else
    configuration(name)
  end
end

-- Otherwise premake strips the programs.
local function keep_symbols()
  if symbols then
    symbols "On"
  else
    flags { "Symbols" }
  end
end

-- The words of pkg-config's answer that match `pattern`, reduced to its capture.
local function pkg_config(option, libraries, pattern)
  local pipe = io.popen("pkg-config " .. option .. " " .. table.concat(libraries, " "))
  local words = {}
  for word in pipe:read("*a"):gmatch "%S+" do
    words[#words + 1] = word:match(pattern)
  end
  pipe:close()
  return words
end

-- Libraries' headers count as system headers, so that our warnings do not apply to them.
local function compile_flags(libraries, extra)
  local flags = join(COMMON_FLAGS, extra or {})
  for _, folder in ipairs(pkg_config("--cflags", libraries, "^%-I(.+)")) do
    table.insert(flags, "-isystem" .. folder)
  end
  return flags
end

-- premake 4 silently builds one object for two files of the same base name.
local function find_sources(pattern)
  local sources = os.matchfiles(pattern)
  table.sort(sources)
  local by_name = {}
  for _, source in ipairs(sources) do
    local name = path.getname(source)
    if by_name[name] then
      error(by_name[name] .. " and " .. source .. " share a base name: rename one of them", 0)
    end
    by_name[name] = source
  end
  return sources
end

local compile_commands = {}

local function record_compile_commands(sources, flags)
  local entry = '{"directory": %q, "file": %q, "command": %q}'
  for _, source in ipairs(sources) do
    local command = "cc -I. " .. table.concat(flags, " ") .. " -c " .. source
    table.insert(compile_commands, entry:format(os.getcwd(), source, command))
  end
end

local function declare_project(options)
  project(options.name)
  kind(options.kind)
  language "C"
  location "build/projects"
  files(options.sources)
  includedirs { "." }
  keep_symbols()
  buildoptions(options.flags)
  links(options.links or {})
  libdirs(options.link_folders or {})
  linkoptions(options.link_flags or {})
  for _, config in ipairs(CONFIGURATIONS) do
    select_configuration(config.name)
    local targets = "build/" .. config.name .. options.folder
    local objects = "build/" .. config.name .. "/objects/" .. options.name
    targetdir(targets)
    objdir(objects)
    -- In a parallel build, premake 4's makefiles may compile before they make these.
    os.mkdir(targets)
    os.mkdir(objects)
    buildoptions(config.compile)
    linkoptions(join(LINK_FLAGS, config.link))
  end
  record_compile_commands(options.sources, options.flags)
end

-- Returns the list to link: empty when there are no sources.
local function static_library(name, sources, flags)
  if #sources == 0 then
    return {}
  end
  declare_project {
    name = name,
    kind = "StaticLib",
    folder = "/lib",
    sources = sources,
    flags = flags,
  }
  return { name }
end

-- Taken from their archives, where there are any: calls into Lua are faster that way, as in the
-- `lua` program, and one digest is not worth loading a library at every start.
local function archive_owner(name)
  return name:match "^lua" and "lua5.4" or name == "md" and "libmd"
end

local function link_names(libraries)
  local names = pkg_config("--libs", libraries, "^%-l(.+)")
  for index, name in ipairs(names) do
    local owner = archive_owner(name)
    local folder = owner and pkg_config("--variable=libdir", { owner }, ".+")[1]
    if folder and os.isfile(folder .. "/lib" .. name .. ".a") then
      names[index] = ":lib" .. name .. ".a"
    end
  end
  return names
end

-- Returns a function that declares a program linked with `layers` and `libraries`.
local function program_maker(folder, layers, libraries)
  local flags = compile_flags(libraries, SYSTEM_FLAGS)
  local system_links = join(link_names(libraries), { "m", "dl", "pthread" })
  local link_folders = pkg_config("--libs", libraries, "^%-L(.+)")
  return function(name, sources)
    declare_project {
      name = name,
      kind = "ConsoleApp",
      folder = folder,
      sources = sources,
      flags = flags,
      links = join(layers, system_links),
      link_folders = link_folders,
    }
  end
end

local function declare_keel(core)
  local bindings =
    static_library("bindings", find_sources "bindings/**.c", compile_flags(BINDINGS_LIBRARIES))
  local main = "host/cli/main.c"
  local host_sources = {}
  for _, source in ipairs(find_sources "host/**.c") do
    if source ~= main and not source:find "^host/screen/" and not source:find "^host/library/" then
      table.insert(host_sources, source)
    end
  end
  local host_flags = compile_flags(HOST_LIBRARIES, SYSTEM_FLAGS)
  local host = static_library("host", host_sources, host_flags)
  -- host/library/library.mk makes libkeel of this and the layers below.
  local builtin_files = "build/generated/builtin_files.c"
  static_library("library", join(find_sources "host/library/*.c", { builtin_files }), host_flags)
  if os.isfile(main) then
    local program = program_maker("", join(host, bindings, core), HOST_LIBRARIES)
    program("keel", { main, builtin_files })
    local test_program = program_maker("/tests", join(host, bindings, core), HOST_LIBRARIES)
    test_program("faults", join(find_sources "tests/faults/*.c", { builtin_files }))
  end
end

-- The program loads this on first use. It keeps its own copy of the core's helpers to itself.
local function declare_screen(core)
  declare_project {
    name = "keel_screen",
    kind = "SharedLib",
    folder = "",
    sources = find_sources "host/screen/*.c",
    flags = compile_flags(SCREEN_LIBRARIES, join(SYSTEM_FLAGS, { "-fvisibility=hidden" })),
    links = join(core, link_names(join(SCREEN_LIBRARIES, CORE_LIBRARIES)), { "m" }),
    link_folders = pkg_config("--libs", SCREEN_LIBRARIES, "^%-L(.+)"),
    link_flags = { "-Wl,--exclude-libs,ALL" },
  }
end

local function declare_core_tests(core)
  local libraries = join(CORE_LIBRARIES, { "cmocka" })
  local flags = compile_flags(libraries, SYSTEM_FLAGS)
  local support = static_library("support", find_sources "tests/core/support/*.c", flags)
  local program = program_maker("/tests", join(support, core), libraries)
  for _, source in ipairs(find_sources "tests/core/*_test.c") do
    program(path.getbasename(source), { source })
  end
  for _, source in ipairs(find_sources "tests/fuzz/*_fuzz.c") do
    local topic = source:match "([^/]+)_fuzz%.c$"
    program("fuzz_" .. topic .. "_test", { source, "tests/fuzz/mutate.c" })
  end
  record_compile_commands({ "tests/fuzz/libfuzzer.c" }, flags)
end

solution "keel_workspace"
location "build/projects"
for _, config in ipairs(CONFIGURATIONS) do
  configurations { config.name }
end

local core = static_library("core", find_sources "core/**.c", compile_flags(CORE_LIBRARIES))
declare_keel(core)
declare_screen(core)
if #pkg_config("--silence-errors --modversion", { "cmocka" }, ".+") > 0 then
  declare_core_tests(core)
end

-- For clang-tidy and editors. The Makefile builds what uses libkeel, as an engine would.
record_compile_commands(
  join(find_sources "tests/library/*.c", find_sources "scripts/examples/embed/*.c"),
  compile_flags({ "lua5.4" }, join(SYSTEM_FLAGS, { "-Ihost/include" }))
)
local database = assert(io.open("build/compile_commands.json", "w"))
database:write("[\n", table.concat(compile_commands, ",\n"), "\n]\n")
database:close()
