#include "bindings/modules/testing.h"

/// How a client's connection behaves, in both directions.
/// @class keel.TestLink
/// @field latency? number seconds one way; 0 by default
/// @field jitter? number up to this many seconds more for each packet, which reorders them
/// @field loss? number the share of packets that are lost, from 0 to below 1

/// @class keel.TestClientOptions: keel.TestLink
/// @field password? string
/// @field may_fail? boolean a refusal gives a client with a `reason`, and does not raise

/// Another machine: a runtime with the same packages, which runs a frame after each of the test's.
/// @class keel.TestClient
/// @field player keel.Player? who they are on the server; nil if they were refused
/// @field reason string? why the connection ended or was refused

// testing.client(name, options?) -> keel.TestClient
//     Makes this runtime a server, starts a client, and waits until it has joined.
// client:eval(code, ...) -> ...
//     Runs Lua text or a function in the client's copy of the package, at once, and copies its
//     arguments and results. Globals last from call to call. It cannot wait.
// client:disconnect()         leaves, as net.disconnect does
// client:reconnect()          joins again, and waits for that
// client:set_link(link)       changes latency, jitter and loss
// client:freeze(is_frozen)    runs no frames, and so reads nothing
// client:received() -> string the bytes that arrived since the last call
// client:send(bytes)          sends one message, a kind byte and a body, as no script could
