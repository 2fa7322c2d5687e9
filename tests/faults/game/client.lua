return function(map)
  repeat
    keel.task.wait()
    local me = keel.players.me()
  until me and me.pawn
  local pawn = keel.players.me().pawn
  local health = pawn:get "Health"
  pawn:move(0.1, 0)
  health:heal { strength = 5 }
  keel.messages.send("Chat", { text = "hello" }, { to = "server" })
  print(keel.messages.wait("Farewell").from.name)
  keel.task.wait(0.1)
  print(health.hp, health.bag, map:get(2, 0), map:get(70, 70), keel.world.current_level())
end
