keel.prefab.patch("base:room", { append = { ["chest/base:Loot.items"] = { { id = "gem" } } } })

keel.world.hook("base:Health", "hurt", function(next, self, amount)
  return next(self, amount / 2)
end)

keel.messages.listen("Door", function(payload, channel)
  keel.storage.doors = { (payload.name:gsub("%s", "_")), channel }
  print(table.concat(keel.storage.doors, " "))
end, { match = "partial" })

keel.mods.export {
  kinds = { "rain", "fog" },
  wind_at = function(place)
    return { place.x * 2, ("w"):rep(50) }
  end,
}
