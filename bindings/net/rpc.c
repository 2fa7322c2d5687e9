#include "bindings/net/rpc.h"

#include "bindings/net/exchange.h"
#include "bindings/net/interest.h"
#include "bindings/net/parcel.h"
#include "bindings/net/replicas.h"
#include "bindings/net/rpc_delivery.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/players.h"
#include "core/net/dormancy.h"
#include "core/net/net_actor.h"
#include "core/net/net_ids.h"
#include "core/world/names.h"

#include <stdio.h>

// Where a call goes. Good until the next call into Lua.
typedef struct Destination {
    KeelRoute route;
    KeelActor *whole;           // the replicated actor, or NULL
    KeelConnection *connection; // on a server the owner's, and on a client the server's; or NULL
} Destination;

static KeelConnection *owner_connection(const Runtime *runtime, const KeelActor *whole)
{
    if (!whole || net_mode(runtime) != NET_SERVER) {
        return NULL;
    }
    return net_connection_of_owner(runtime, keel_actor_net(whole));
}

static Destination find_destination(const Runtime *runtime, KeelActor *actor, KeelCallTarget target)
{
    KeelActor *whole = keel_net_anchor(&runtime->world->core, actor);
    if (net_mode(runtime) != NET_CLIENT) {
        KeelConnection *owner = owner_connection(runtime, whole);
        return (Destination){keel_route_call(target, false, owner != NULL), whole, owner};
    }
    KeelConnection *server = net_next_connection(runtime, NULL);
    bool is_owned = server && whole && keel_actor_net(whole)->is_owned_here;
    return (Destination){keel_route_call(target, true, is_owned), whole, server};
}

static void send_to_client(const Parcel *parcel, KeelConnection *client, KeelActor *whole,
                           KeelSending sending)
{
    bool had_actor = interest_has(client, whole);
    bool is_ending = whole->flags & KEEL_ACTOR_ENDING;
    if (is_ending ? had_actor : interest_send_now(parcel->runtime, client, whole)) {
        // An unreliable call could overtake the spawn, or be overtaken by the end.
        parcel_send(parcel, client, had_actor && !is_ending ? sending : KEEL_SEND_RELIABLY);
    }
}

static void send_parcel(const Parcel *parcel, Destination destination, KeelSending sending)
{
    Runtime *runtime = parcel->runtime;
    if (destination.route == KEEL_ROUTE_SERVER) {
        parcel_send(parcel, destination.connection, sending);
        return;
    }
    keel_net_actor_flush(&runtime->world->core, keel_actor_net(destination.whole));
    if (destination.route == KEEL_ROUTE_OWNER) {
        send_to_client(parcel, destination.connection, destination.whole, sending);
        return;
    }
    for (KeelConnection *client = NULL; (client = net_next_connection(runtime, client));) {
        send_to_client(parcel, client, destination.whole, sending);
    }
}

static KeelStatus send_call(Runtime *runtime, const RpcDelivery *delivery, Destination destination,
                            KeelError *error)
{
    if (!destination.whole || !net_next_connection(runtime, NULL)) {
        return KEEL_OK;
    }
    Parcel parcel;
    parcel_open(&parcel, runtime);
    KeelStatus status = keel_call_write(&parcel.bytes, &parcel.codec, delivery->call, error);
    status = status == KEEL_OK ? parcel_check_size(&parcel, error) : status;
    if (status == KEEL_OK) {
        send_parcel(&parcel, destination,
                    delivery->is_reliable ? KEEL_SEND_RELIABLY : KEEL_SEND_UNRELIABLY);
    }
    parcel_close(&parcel);
    return status;
}

// The arguments are borrowed from guards, which this leaves on the stack above them.
static void check_call(lua_State *L, const KeelComponent *component, const char *name,
                       KeelCall *call)
{
    int count = lua_gettop(L) - 1;
    if (count > KEEL_CALL_ARGUMENT_LIMIT) {
        raise_error(L, "the rpc '%s' takes at most %d arguments, got %d; pass a table", name,
                    KEEL_CALL_ARGUMENT_LIMIT, count);
    }
    check_stack(L, count + LUA_MINSTACK, NULL);
    call->actor = component->actor->id;
    (void)snprintf(call->component, sizeof call->component, "%s",
                   keel_schema_name(component->type->schema));
    (void)snprintf(call->method, sizeof call->method, "%s", name);
    call->arguments.count = (size_t)count;
    for (int i = 0; i < count; i++) {
        call->arguments.items[i] = check_value(L, i + 2);
    }
}

static void warn_of_drop(lua_State *L, const KeelCall *call)
{
    Place place = place_of_caller(L);
    exchange_warn(runtime_of(L),
                  "%s:%d: the call of '%s' on %s is dropped: this client does not own %s",
                  place.source, place.line, call->method, call->component,
                  keel_actor_label(peek_world(L), call->actor).text);
}

// A call to the server that is made there is that of the player who caused it, if any.
static KeelReference local_caller(const Runtime *runtime, KeelCallTarget target)
{
    KeelReference running = exchange_of(runtime)->caller;
    if (target != KEEL_CALL_SERVER) {
        return 0;
    }
    return running != 0 ? running : exchange_local_player(runtime);
}

static void route_call(lua_State *L, KeelActor *actor, const RpcDelivery *delivery)
{
    Runtime *runtime = runtime_of(L);
    Destination destination = find_destination(runtime, actor, delivery->target);
    if (destination.route == KEEL_ROUTE_DROPPED) {
        warn_of_drop(L, delivery->call);
        return;
    }
    KeelError error;
    if (destination.route != KEEL_ROUTE_HERE &&
        send_call(runtime, delivery, destination, &error) != KEEL_OK) {
        raise_error(L, "cannot send the call of '%s': %s", delivery->call->method, error.message);
    }
    rpc_announce(runtime, delivery);
    if (destination.route == KEEL_ROUTE_HERE || destination.route == KEEL_ROUTE_EVERYWHERE) {
        rpc_deliver(runtime, delivery);
    }
}

int rpc_route(lua_State *L)
{
    const char *name = lua_tostring(L, lua_upvalueindex(1));
    KeelComponent *component = component_of_self(L, 1);
    if (!component) {
        raise_error(L, "'%s' is a method: call it with a colon, on a component that has not gone",
                    name);
    }
    const Rpc *rpc = rpc_find(component->type, name);
    if (!rpc) {
        raise_error(L, "%s has no rpc '%s'", keel_schema_name(component->type->schema), name);
    }
    KeelCall call;
    check_call(L, component, name, &call);
    RpcDelivery delivery = {
        .call = &call,
        .component = component_id(component),
        .target = rpc->target,
        .is_reliable = rpc->is_reliable,
        .caller = local_caller(runtime_of(L), rpc->target),
    };
    route_call(L, component->actor, &delivery);
    for (size_t i = 1; i <= call.arguments.count; i++) {
        close_value_guard(L, -(int)i);
    }
    return 0;
}

// Of exactly that type. NULL if it, or its actor, has gone or not yet come.
static KeelComponent *find_callee(Runtime *runtime, const KeelCall *call)
{
    const KeelActor *actor = keel_world_actor(&runtime->world->core, call->actor);
    KeelComponentType *type = NULL;
    if (!actor || keel_component_type_find(&runtime->world->core, "", call->component, &type,
                                           NULL) != KEEL_OK) {
        return NULL;
    }
    KeelComponent *component = keel_component_find(actor, type);
    return component && component->type == type ? component : NULL;
}

// NULL if it may run. Honest machines meet both reasons, across a reload or a change of owner, so
// neither ends the connection.
static const char *find_objection(const Runtime *runtime, const KeelConnection *connection,
                                  KeelActor *actor, const Rpc *rpc)
{
    bool is_server = net_mode(runtime) == NET_SERVER;
    if (!rpc || (rpc->target == KEEL_CALL_SERVER) != is_server) {
        return is_server ? "it is no rpc to the server" : "it is no rpc to clients";
    }
    const KeelActor *whole = keel_net_anchor(&runtime->world->core, actor);
    if (is_server && owner_connection(runtime, whole) != connection) {
        return "they do not own the actor";
    }
    return NULL;
}

static void take_call(Runtime *runtime, const KeelConnection *connection, const KeelCall *call)
{
    KeelComponent *component = find_callee(runtime, call);
    if (!component) {
        return;
    }
    const KeelPlayer *player = net_player_of(connection);
    const Rpc *rpc = rpc_find(component->type, call->method);
    const char *objection = find_objection(runtime, connection, component->actor, rpc);
    if (objection) {
        exchange_warn(runtime, "the call of '%s' on %s by %s is refused: %s", call->method,
                      call->component, player ? player->name : "the server", objection);
        return;
    }
    RpcDelivery delivery = {
        .call = call,
        .component = component_id(component),
        .target = rpc->target,
        .is_reliable = rpc->is_reliable,
        .caller = player ? player->reference : 0,
        .is_from_client = player != NULL,
    };
    rpc_announce(runtime, &delivery);
    rpc_deliver(runtime, &delivery);
}

static KeelStatus receive_call(Runtime *runtime, KeelConnection *connection, KeelMessageKind kind,
                               KeelReader *body, KeelError *error)
{
    (void)kind;
    replicas_catch_up(runtime);
    if (!keel_connection_is_open(connection)) {
        return KEEL_OK;
    }
    KeelCodec codec = replicas_codec(runtime);
    KeelCall call;
    KeelStatus status = keel_call_read(body, &codec, runtime->memory, &call, error);
    if (status == KEEL_OK) {
        take_call(runtime, connection, &call);
        keel_call_release(&call);
    }
    return status;
}

const NetFeature rpc_feature = {
    .first_kind = KEEL_MESSAGE_CALL,
    .last_kind = KEEL_MESSAGE_CALL,
    .receive = receive_call,
};
