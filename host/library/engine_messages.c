// Messages to and from the engine, with their payloads as JSON.
#include "bindings/runtime/callbacks.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "core/base/tags.h"
#include "core/value/json.h"
#include "host/library/embedding.h"

// The engine's listener is a function of the package `keel`, with this for an upvalue.
typedef struct Hearing {
    KeelRuntime *runtime;
    KeelMessageListener *listener;
    void *context;
} Hearing;

typedef struct ListenRequest {
    Hearing hearing;
    const char *channel;
    bool is_partial;
    KeelId id;
} ListenRequest;

static KeelResult check_channel(KeelRuntime *runtime, const char *call, const char *channel)
{
    RETURN_IF_FAILED(call_check(runtime, call));
    if (!channel) {
        return call_missing(call, "channel");
    }
    KeelError error;
    if (keel_tag_check(channel, strlen(channel), &error) != KEEL_OK) {
        return call_fail(KEEL_ERROR_INVALID, "%s: %s", call, error.message);
    }
    return KEEL_SUCCESS;
}

static int push_payload(lua_State *L, void *payload)
{
    push_value(L, *(const KeelValue *)payload);
    return 1;
}

static KeelResult send_json(Runtime *core, const char *channel, const char *json)
{
    KeelValue payload = {0};
    KeelError error;
    KeelStatus status =
        json ? keel_json_decode(core->memory, json, strlen(json), &payload, &error) : KEEL_OK;
    if (status != KEEL_OK) {
        return call_fail(status == KEEL_NO_MEMORY ? KEEL_ERROR_MEMORY : KEEL_ERROR_INVALID,
                         "keel_send: the payload for %s: %s", channel, error.message);
    }
    status = messages_send(core, channel, push_payload, &payload);
    keel_value_release(payload);
    if (status == KEEL_TOO_LARGE) {
        return call_fail(KEEL_ERROR_LIMIT, "keel_send: messages are nested deeper than %d",
                         DISPATCH_DEPTH_LIMIT);
    }
    return call_result(status, NULL);
}

KeelResult keel_send(KeelRuntime *runtime, const char *channel, const char *json)
{
    RETURN_IF_FAILED(check_channel(runtime, __func__, channel));
    locale_t locale = use_decimal_point();
    KeelResult result = send_json(runtime->core, channel, json);
    uselocale(locale);
    return result;
}

static int hear(lua_State *L)
{
    Hearing hearing = *(const Hearing *)lua_touserdata(L, lua_upvalueindex(1));
    KeelMessage message = {.channel = lua_tostring(L, 2), .actor = keel_to_actor(L, 1)};
    KeelValue payload = check_value(L, 1);
    KeelBuffer json = {.memory = vm_of(L)->memory};
    KeelError error;
    if (keel_json_encode_with_actors(&json, payload, &error) == KEEL_OK) {
        message.json = keel_buffer_text(&json);
    } else {
        message.problem = error.message;
    }
    hearing.listener(hearing.runtime, &message, hearing.context);
    keel_buffer_free(&json);
    close_value_guard(L, -1);
    return 0;
}

static void add_listener(lua_State *L, void *context)
{
    ListenRequest *request = context;
    *(Hearing *)lua_newuserdatauv(L, sizeof(Hearing), 0) = request->hearing;
    lua_pushcclosure(L, hear, 1);
    Entry *entry = messages_listen(L, request->channel, request->is_partial, -1);
    entry->place = (Place){"engine", 0};
    request->id = entry->id;
}

KeelResult keel_listen(KeelRuntime *runtime, const char *channel, bool is_partial,
                       KeelMessageListener *listener, void *context, KeelId *id)
{
    RETURN_IF_FAILED(check_channel(runtime, __func__, channel));
    if (!listener) {
        return call_missing(__func__, "listener");
    }
    ListenRequest request = {{runtime, listener, context}, channel, is_partial, 0};
    KeelError error = {"Keel is not running"};
    if (!vm_try(&runtime->core->builtin->vm, add_listener, &request, &error)) {
        return call_fail(KEEL_ERROR_MEMORY, "keel_listen: %s", error.message);
    }
    if (id) {
        *id = request.id;
    }
    return KEEL_SUCCESS;
}

KeelResult keel_release_listener(KeelRuntime *runtime, KeelId id)
{
    RETURN_IF_FAILED(call_check(runtime, __func__));
    Entry *entry = id != 0 ? registry_find(runtime->core, id, &listener_kind) : NULL;
    if (!entry || entry->package != runtime->core->builtin) {
        return call_fail(KEEL_ERROR_NOT_FOUND,
                         "keel_release_listener: it has been released, or was never added");
    }
    registry_release(entry);
    return KEEL_SUCCESS;
}
