// Where a call of a component's method runs.
#pragma once

#include <stdbool.h>

typedef enum KeelCallTarget {
    KEEL_CALL_PLAIN,
    KEEL_CALL_MULTICAST,
    KEEL_CALL_SERVER,
    KEEL_CALL_CLIENT,
} KeelCallTarget;

typedef enum KeelRoute {
    KEEL_ROUTE_HERE,       // on the calling machine alone
    KEEL_ROUTE_EVERYWHERE, // on the server, and on every client that has the actor
    KEEL_ROUTE_SERVER,
    KEEL_ROUTE_OWNER, // on the client that owns the actor
    KEEL_ROUTE_DROPPED,
} KeelRoute;

// `is_owned_by_client` means any client on a server, and the calling one on a client.
KeelRoute keel_route_call(KeelCallTarget target, bool is_on_client, bool is_owned_by_client);
