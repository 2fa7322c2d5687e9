-- What bindings/console/ gives the console's Lua. This file only describes it, and never runs.
---@meta
-- luacheck: no unused args

local natives = {}

-- In every state.

--- Calls a function that is not trusted: it cannot wait, and is stopped if it runs long.
---@param fn any
---@param argument? any
---@return boolean succeeded, any first_or_error, any second
function natives.attempt(fn, argument) end

--- Looks through a table or a view, with no metamethod.
---@param container any
---@param limit integer the most keys to list
---@return any[] keys_beyond_the_sequence, integer length, integer total
function natives.keys(container, limit) end

---@param value any
---@return "table"|"struct"|"set"|nil kind, string? struct_type
function natives.view_kind(value) end

--- Makes text safe for a terminal.
---@param text string
---@return string
function natives.escape(text) end

---@param text string
---@return string
function natives.json_string(text) end

---@param finite number
---@return string shortest
function natives.float_text(finite) end

--- The package's own.
---@return table
function natives.globals() end

---@return table<string, true> short_names
function natives.modules() end

---@param short_name string
---@return table?
function natives.module(short_name) end

--- A `print` for a client, which is its one upvalue. With 0 there, it prints as the game does.
---@param client integer
---@return function
function natives.make_print(client) end

-- In the package `keel`.

---@param client integer
---@param kind "result"|"error"|"incomplete"|"candidates"|"output"
---@param text string
---@param prompt? string
---@param number? integer
function natives.send(client, kind, text, prompt, number) end

---@param client integer
function natives.hang_up(client) end

---@param path string
---@return true|nil is_written, string? message
function natives.screenshot(path) end

--- Waits while guest/serve.lua takes the request, as a task in a package's state.
---@param client integer
---@param package string
---@param request table a value
---@param is_interruptible boolean it serves the client's statement or command
---@return table? reply, string? failure
function natives.visit(client, package, request, is_interruptible) end

--- Waits until the next frame's console phase.
function natives.wait_frame() end

---@return string[] names in load order
function natives.packages() end

---@param id integer
---@return string? kind
function natives.release(id) end

---@param package? string
---@return integer reloaded, integer failed, string errors
function natives.reload(package) end

---@param page? string
---@return string? listing, string? message
function natives.settings(page) end

---@return true?, string? message
function natives.start_sampling() end

---@class console.SampledLine
---@field public package string
---@field file string
---@field line integer
---@field samples integer

---@return console.SampledLine[] lines, integer total with the samples that met no script
function natives.stop_sampling() end

---@param typed string
---@param names string[]
---@return string?
function natives.nearest(typed, names) end

---@class console.Entry
---@field id integer
---@field kind string
---@field public package string
---@field source string
---@field owner? integer what it is bound to
---@field waiters? integer[] the tasks in its `:wait()`
---@field waits_at? string of a task that has started
---@field waits_for? string
---@field awaits? integer the entry that a task waits for; listings fill it in
---@field seconds_left? number of a task or a timer
---@field is_paused? boolean those seconds do not pass
---@field added_by? integer of a hold: a task or a timer
---@field files? integer of a bundle
---@field failures? integer
---@field progress? number
---@field first_file? string

--- All that the game and its mods have added.
---@return console.Entry[]
function natives.entries() end

--- The first actors whose name, path or prefab matches, and how many do; or nil and a message.
---@param glob string
---@param limit integer
---@return keel.Actor[]? actors, integer|string total
function natives.actors(glob, limit) end

---@param id integer
---@return keel.Actor?
function natives.actor_with_id(id) end

---@class console.Actor
---@field path string its name, after those of its ancestors
---@field flags string[]
---@field tags string[]
---@field components { type: string, fields: keel.Struct? }[]
---@field id? integer these four are left to the caller
---@field prefab? string
---@field position? number[]
---@field overrides? table

---@param actor keel.Actor
---@param wants_fields? boolean
---@return console.Actor
function natives.describe_actor(actor, wants_fields) end

---@class console.Connection
---@field player keel.Player nil on a client
---@field actors integer how many the player has; nil on a client
---@field round_trip number seconds
---@field sent number bytes a second
---@field received number
---@field backlog integer bytes

---@class console.Network
---@field address string?
---@field last_reason string why it last became standalone, or ""
---@field actors integer those with `net`
---@field connections console.Connection[]

---@return console.Network
function natives.network() end

---@class console.Copy
---@field has_it boolean
---@field is_dormant boolean
---@field is_behind boolean
---@field age number seconds since something was sent

--- What a player's client has of an actor. Nil for a player at this machine.
---@param actor keel.Actor
---@param player keel.Player
---@return console.Copy?
function natives.describe_copy(actor, player) end

return natives
