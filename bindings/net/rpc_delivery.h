// Running a call on this machine. It goes the same way whether it came over the network or not.
#pragma once

#include "bindings/net/rpc_declarations.h"
#include "core/net/call_messages.h"

typedef struct RpcDelivery {
    const KeelCall *call;
    ComponentId component;
    KeelCallTarget target;
    bool is_reliable;
    KeelReference caller; // for a call to the server, the player; otherwise 0
    bool is_from_client;
} RpcDelivery;

// Tells those who watch, with testing.on_send.
void rpc_announce(Runtime *runtime, const RpcDelivery *delivery);

// Runs `validate` and the method, if the component is still there. Errors are reported, not raised.
void rpc_deliver(Runtime *runtime, const RpcDelivery *delivery);
