#include "bindings/net/rpc_delivery.h"

#include "bindings/net/exchange.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/table_fields.h"
#include "bindings/world/players.h"

/// A call or a relayed message, as `testing.on_send` tells of it.
/// @class keel.Sent
/// @field kind "rpc"|"message"
/// @field to "server"|"client"|"multicast"|"clients"|keel.Player
/// @field from? keel.Player who sent it, if it is to the server
/// @field reliable boolean
/// @field actor? keel.Actor of a call, like the next three
/// @field component? string
/// @field method? string
/// @field args? any[] with their count as `n`
/// @field channel? string of a message, like the next
/// @field payload? any

typedef struct Run {
    const RpcDelivery *delivery;
    KeelComponent *component;
    bool has_validate;
    bool is_valid;
    bool wants_kick;
} Run;

static int push_announcement(lua_State *L, void *context)
{
    const RpcDelivery *delivery = context;
    const KeelCall *call = delivery->call;
    lua_newtable(L);
    set_text_field(L, "kind", "rpc");
    set_text_field(L, "to", RPC_TARGET_NAMES[delivery->target]);
    push_reference(L, delivery->caller);
    lua_setfield(L, -2, "from");
    set_boolean_field(L, "reliable", delivery->is_reliable);
    push_actor(L, call->actor);
    lua_setfield(L, -2, "actor");
    set_text_field(L, "component", call->component);
    set_text_field(L, "method", call->method);
    lua_newtable(L);
    for (size_t i = 0; i < call->arguments.count; i++) {
        push_value(L, call->arguments.items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_pushinteger(L, (lua_Integer)call->arguments.count);
    lua_setfield(L, -2, "n");
    lua_setfield(L, -2, "args");
    return 1;
}

void rpc_announce(Runtime *runtime, const RpcDelivery *delivery)
{
    RpcDelivery copy = *delivery;
    (void)callbacks_call(runtime, &exchange_of(runtime)->on_send, push_announcement, &copy);
}

// Calls the function on top of the stack with `self` and its own copies of the arguments.
static void call_with_arguments(lua_State *L, const Run *run, int result_count)
{
    const KeelCallArguments *arguments = &run->delivery->call->arguments;
    check_stack(L, KEEL_CALL_ARGUMENT_LIMIT + LUA_MINSTACK, NULL);
    component_push_self(L, run->component);
    for (size_t i = 0; i < arguments->count; i++) {
        push_value(L, arguments->items[i]);
    }
    lua_call(L, (int)arguments->count + 1, result_count);
}

static void run_validate(lua_State *L, void *context)
{
    Run *run = context;
    const Rpc *rpc = rpc_find(run->component->type, run->delivery->call->method);
    if (!rpc || !entry_push(L, &rpc->entry, RPC_VALIDATE_SLOT)) {
        run->is_valid = true;
        return;
    }
    run->has_validate = true;
    call_with_arguments(L, run, 2);
    run->is_valid = lua_toboolean(L, -2);
    run->wants_kick = lua_type(L, -1) == LUA_TSTRING && strcmp(lua_tostring(L, -1), "kick") == 0;
}

static void run_method(lua_State *L, void *context)
{
    const Run *run = context;
    const KeelCall *call = run->delivery->call;
    if (component_push_inner_method(L, run->component->type, call->method)) {
        call_with_arguments(L, run, 0);
    } else if (run->delivery->target == KEEL_CALL_SERVER) {
        raise_error(L, "%s declares the rpc '%s', but has no such method", call->component,
                    call->method);
    } else {
        // An effect that is not written yet leaves the game's rules whole.
        exchange_warn(runtime_of(L), "the call of '%s' does nothing: %s has no such method",
                      call->method, call->component);
    }
}

static Vm *home_of(const KeelComponent *component)
{
    return &component_type_package(component->type)->vm;
}

static void refuse(Runtime *runtime, const Run *run, const char *cause)
{
    const KeelCall *call = run->delivery->call;
    KeelPlayer *player = keel_players_get(runtime_players(runtime), run->delivery->caller);
    exchange_warn(runtime, "the call of '%s' on %s by %s failed `validate`%s%s", call->method,
                  call->component, player ? player->name : "the server", *cause ? ": " : "", cause);
    KeelConnection *connection = player ? net_connection_of(runtime, player) : NULL;
    if (run->wants_kick && run->delivery->is_from_client && connection) {
        KeelError reason;
        keel_error_set(&reason, "kicked for an invalid call of '%s'", call->method);
        net_drop(runtime, connection, reason.message);
    }
}

// A `validate` that trips over a client's arguments has refused them, and the game has not failed.
static bool passes_validate(Runtime *runtime, Run *run)
{
    KeelError cause = {""};
    if (run->delivery->is_from_client) {
        vm_try(home_of(run->component), run_validate, run, &cause);
    } else if (!vm_call(home_of(run->component), run_validate, run)) {
        return false;
    }
    if (!run->is_valid) {
        refuse(runtime, run, cause.message);
    }
    return run->is_valid;
}

static void run_unchecked(Runtime *runtime, Run *run)
{
    const KeelCall *call = run->delivery->call;
    const KeelPlayer *player = keel_players_get(runtime_players(runtime), run->delivery->caller);
    exchange_begin_blame(runtime, "the call of '%s' on %s by %s, which has no `validate`,",
                         call->method, call->component, player ? player->name : "a client");
    vm_call(home_of(run->component), run_method, run);
    exchange_end_blame(runtime);
}

static void validate_and_run(Runtime *runtime, const RpcDelivery *delivery)
{
    Run run = {delivery, .component = component_resolve(runtime, delivery->component)};
    if (!run.component ||
        (delivery->target == KEEL_CALL_SERVER && !passes_validate(runtime, &run))) {
        return;
    }
    run.component = component_resolve(runtime, delivery->component);
    if (run.component && delivery->is_from_client && !run.has_validate) {
        run_unchecked(runtime, &run);
    } else if (run.component) {
        vm_call(home_of(run.component), run_method, &run);
    }
}

void rpc_deliver(Runtime *runtime, const RpcDelivery *delivery)
{
    Exchange *exchange = exchange_of(runtime);
    KeelReference outer = exchange->caller;
    if (delivery->target == KEEL_CALL_SERVER) {
        exchange->caller = delivery->caller;
    }
    validate_and_run(runtime, delivery);
    exchange->caller = outer;
}
