-- The mod starts here, once the game and all that mod.ini depends on have loaded.
-- Play it with `keel run GAME --mod .`, and test it with `keel test --game GAME`.
local app = require "keel.app"
local messages = require "keel.messages"

app.on_start(function()
  print "Hello from {{name}}"
  messages.send("Mod.Greeted", { mod = "{{name}}" })
end)
