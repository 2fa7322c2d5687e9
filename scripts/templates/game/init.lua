-- The game starts here. Play it with `keel run . --watch`, and test it with `keel test`.
local app = require "keel.app"
local draw = require "keel.draw"
local messages = require "keel.messages"
local task = require "keel.task"

local caption = "Get ready"

app.window { title = "{{name}}", width = 960, height = 540 }

app.on_start(function()
  task.wait(1)
  caption = "Hello from {{name}}"
  print(caption)
  messages.send("Round.Started", { round = 1 })
end)

app.on_draw(function()
  draw.text(caption, 40, 40)
end)
