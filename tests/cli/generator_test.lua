local lu = require "luaunit"
local parse = require "tools.api.parse"
local reference = require "tools.api.reference"
local stubs = require "tools.api.stubs"
local support = require "tests.cli.support"

local DOORS = [[
/// Doors.
/// @module door
/// @field count integer how many
///   there are

/// A door.
/// @class keel.Door: keel.Handle
/// @field width number
/// @alias keel.Side "in" | "out"

/// Opens one.
/// @param side keel.Side
/// @param done? fun(a: integer, b: string): boolean called later, once
/// @return table<string, integer> counts, integer? total of both, if known
static int l_door_open_all(lua_State *L)

/// @function door.slow.close
static int helper(lua_State *L)

/// Knocks.
/// @method keel.Door:knock
]]

local function parse_c(source)
  return parse { { path = "l_door.c", source = source } }
end

function test_a_block_describes_the_function_below_it()
  local open = parse_c(DOORS).modules[2].functions[1]
  lu.assertEquals(
    { open.name, open.text, open.where },
    { "door.open_all", "Opens one.", "l_door.c:11" }
  )
  lu.assertEquals(open.parameters, {
    { name = "side", type = "keel.Side", text = "" },
    { name = "done?", type = "fun(a: integer, b: string): boolean", text = "called later, once" },
  })
  lu.assertEquals(open.results, {
    { name = "counts", type = "table<string, integer>", text = "" },
    { name = "total", type = "integer?", text = "of both, if known" },
  })
end

function test_modules_classes_and_aliases_are_found()
  local api = parse_c(DOORS)
  local door, class = api.modules[2], api.classes[1]
  lu.assertEquals(
    door.fields,
    { { name = "count", type = "integer", text = "how many there are" } }
  )
  lu.assertEquals(door.functions[2].name, "door.slow.close")
  lu.assertEquals({ class.name, class.parent }, { "keel.Door", "keel.Handle" })
  lu.assertEquals(class.functions[1].name, "keel.Door:knock")
  lu.assertEquals(api.aliases[1].type, '"in" | "out"')
end

function test_an_alias_may_list_its_choices_with_notes()
  local alias =
    parse_c('/// Sides.\n/// @alias keel.Side\n/// | "in" # indoors\n/// | "out"').aliases[1]
  lu.assertEquals({ alias.type, alias.text }, { '"in" | "out"', 'Sides.\n- `"in"`: indoors' })
end

function test_the_internals_of_lua_source_stay_private()
  local source = table.concat({
    "--- Bells.\n--- @module bell\nlocal bell = {}",
    "---@class Clapper",
    "--- Private.\nfunction Clapper.swing() end",
    "--- Private.\nlocal function polish() end",
    "--- Rings.\n---@param times integer\nfunction bell.ring(times) end",
  }, "\n\n")
  local api = parse { { path = "bell.lua", source = source } }
  lu.assertEquals(api.classes, {})
  lu.assertEquals(#api.modules[2].functions, 1)
  lu.assertEquals(api.modules[2].functions[1].name, "bell.ring")
end

function test_a_block_that_cannot_be_placed_is_an_error_at_its_line()
  local cases = {
    ["\n/// Text.\nint helper(void)"] = "l_door.c:2: this block names nothing",
    ["/// @function door.open"] = "l_door.c:1: door.open needs a block with @module door",
    ["/// @method keel.Door:knock"] = "needs a block with @class keel.Door",
    ["/// @module door\n\n/// @module door"] = ":3: door is already documented at l_door.c:1",
    ["/// @module door\n/// @field count"] = "write '@field name type text'",
    ["/// @module"] = "@module needs a name",
  }
  for source, message in pairs(cases) do
    lu.assertErrorMsgContains(message, parse_c, source)
  end
end

function test_stubs_are_lua_that_defines_the_api()
  local files, environment = stubs(parse_c(DOORS)), {}
  local door = assert(load(files["keel/door.lua"], "door", "t", environment))()
  lu.assertIsFunction(door.open_all)
  lu.assertIsFunction(door.slow.close)
  lu.assertStrContains(files["keel/door.lua"], "---@meta keel.door\n")
  lu.assertStrContains(files["keel.lua"], "---@field door keel.door\n")
  lu.assertStrContains(files["keel.lua"], "--- Knocks.\nfunction Door:knock() end")
end

function test_the_reference_shows_signatures_and_types()
  local page = reference(parse_c(DOORS .. "/// @param how string|integer loudly\n"))
  lu.assertStrContains(page, "### `door.open_all(side, done?)`\n\nOpens one.")
  lu.assertStrContains(page, "| `how` | `string\\|integer` | loudly |")
end

support.main()
