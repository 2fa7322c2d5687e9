local world, draw, storage = keel.world, keel.draw, keel.storage

local function load_assets()
  local _ <close> = keel.loading.add_hold("World", { text = "Raising mountains" })
  local assets = keel.bundle.load({ "data/*" }, { hold = "Loading" })
  assert(assets:wait())
  print(assets:get("data/forest.json"):json().name)
  keel.app.on_draw(function()
    draw.image(assets:get "data/dot.png", 0, 0)
    draw.text("Hello", 10, 10)
  end)
end

local function explore(map)
  map:fill(2, -1, 2, 1, 1)
  print(#assert(map:path(0, 0, 4, 0)), world.raycast(0, 0.5, 9, 0.5))
  local room = world.spawn("room", {
    position = { 40, 0 },
    overrides = { ["chest/Loot.items[id=gold].count"] = 3 },
  })
  room:set_active { "open" }
  local snapshot = world.snapshot { room }
  room:destroy()
  storage.room = world.restore(snapshot)[1]
  local hero = world.spawn { name = "hero", shape = { circle = 1 }, components = { Health = {} } }
  world.spawn { name = "coin", position = { 0, 9 }, shape = { circle = 1 } }
  hero:slide(0, 9)
  hero:get("Health"):hurt(10)
  print(hero:get("Health").hp, #world.in_radius(hero, 99, { tag = "Wall", sorted = true }))
end

local function save_and_read()
  assert(keel.save.write("quick"):wait())
  storage.room = nil
  assert(keel.save.read("quick"):wait())
  print(storage.room:child("chest"):get("Loot").items, #assert(keel.save.list()))
end

return function(map)
  load_assets()
  assert(world.travel("cellar"):wait())
  explore(map)
  save_and_read()
  local guest = keel.players.list()[2]
  guest:possess(world.spawn { components = { Health = {} }, net = { movement = "owner" } })
  print(keel.messages.wait("Chat").text)
  map:set(70, 70, 2)
  guest.pawn:get("Health"):hurt(2)
  keel.messages.send("Farewell", { from = guest }, { to = "clients" })
end
