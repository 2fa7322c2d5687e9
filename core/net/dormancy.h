// When an actor that a connection has is left alone.
#pragma once

#include "core/net/net_actor.h"

// Neither can fail. Falling asleep counts as a flush, so that what was written before still goes.
void keel_net_actor_set_dormancy(KeelWorld *world, KeelNetActor *net, KeelDormancy dormancy);
void keel_net_actor_flush(KeelWorld *world, KeelNetActor *net);

// `script_says` is what `net_dormant` gave for the connection's player. Only "partial" heeds it.
bool keel_is_dormant(KeelDormancy dormancy, bool script_says);

// Whether its changes go to a connection that has it. `flushes_sent` is what its `flush_count` was
// when it was last sent there. One that does not have it gets it whole, dormant or not.
bool keel_dormancy_lets_send(const KeelNetActor *net, bool script_says, uint32_t flushes_sent);
