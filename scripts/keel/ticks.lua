-- Ticks the components of one type. It runs in the state of their package, under one protected
-- call, which costs far less than one for each.

-- The seat that is ticking, from which the caller goes on after an error. The only upvalue.
local cursor -- luacheck: ignore 231

---@param selves (table|false)[]
---@param tick fun(self: table, dt: number)
---@param dt number
---@param first integer
---@param last integer
return function(selves, tick, dt, first, last)
  for seat = first, last do
    local self = selves[seat]
    if self then
      cursor = seat
      tick(self, dt)
    end
  end
end
