// Messages that cross to other machines.
#pragma once

#include "bindings/net/network.h"

extern const NetFeature relay_feature;

// The rest of messages.send, for the option `to` on top of the stack. The payload is borrowed.
void relay_send(lua_State *L, const char *channel, KeelValue payload);

// Lets clients send on a valid channel, and pushes the handle.
void relay_accept(lua_State *L, const char *channel, bool is_partial);
