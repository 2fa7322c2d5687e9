local json, structs = keel.json, keel.structs

local Option = structs.define { name = "Option" }
local Range = structs.define { name = "Range", extends = Option, fields = { { "steps", {} } } }
local set = structs.set { base = Option }
set:set(Range { steps = { 3, 1, 2 } })
table.sort(set:find(Option).steps)
print(set:find(Option), json.encode(keel.copy(set:find(Option).steps), { pretty = true }))
print(assert(json.decode(assert(keel.files.read "data/forest.json"))).trees[3].kind)
print(#keel.files.list "data/*", keel.tags.matches("A.B", "A"), #keel.mods.list())
print(keel.mods.import("extra").wind_at({ x = 2 })[1])

local rules = keel.settings.define {
  name = "Rules",
  fields = { { "mode", "easy", choices = { "easy", "hard" } }, { "servers", {} } },
}
rules.mode = "hard"
table.insert(rules.servers, "alpha")
print(rules.mode, rules.servers, #keel.settings.pages())

local streamer <close> = keel.grid.streamer { size = 16, radius = 10, on_enter = print }
streamer:set_focus("hero", 0, 0)
print(#keel.grid.cells_in_radius(0, 0, 20, 16))

keel.debugger.category("Rules", function()
  return { rules.mode }
end)
local _ <close> = keel.profile.zone "values"
keel.log.info("packages:", #keel.profile.packages())
keel.task.delay(0.02, keel.messages.send, "Door.Opened", { name = "north gate" })
keel.input.on_key(print)
print(keel.clock.scale(), keel.handle.generate() ~= nil, keel.input.is_down "space")
