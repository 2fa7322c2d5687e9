#include "bindings/net/parcel.h"

#include "bindings/net/interest.h"
#include "bindings/net/replicas.h"
#include "core/net/net_ids.h"

static KeelStatus note_actor(void *context, KeelReference reference, KeelValue *id,
                             KeelError *error)
{
    Parcel *parcel = context;
    if (!parcel->inner.to_id) { // a client is still being let in
        *id = (KeelValue){0};
        return KEEL_OK;
    }
    if (keel_reference_kind(reference) == KEEL_ACTOR_REFERENCE &&
        !keel_array_push(parcel->runtime->memory, &parcel->actors, reference)) {
        return keel_fail_memory(error);
    }
    return parcel->inner.to_id(parcel->inner.context, reference, id, error);
}

void parcel_open(Parcel *parcel, Runtime *runtime)
{
    *parcel = (Parcel){
        .runtime = runtime,
        .bytes.memory = runtime->memory,
        .codec = {.context = parcel, .to_id = note_actor},
        .inner = replicas_call_codec(runtime),
    };
}

void parcel_close(Parcel *parcel)
{
    keel_buffer_free(&parcel->bytes);
    keel_array_free(&parcel->actors);
}

KeelStatus parcel_check_size(const Parcel *parcel, KeelError *error)
{
    bool is_client = net_mode(parcel->runtime) == NET_CLIENT;
    size_t limit = is_client ? KEEL_CLIENT_MESSAGE_LIMIT : KEEL_SERVER_MESSAGE_LIMIT;
    if (parcel->bytes.size > limit) {
        return keel_fail(error, KEEL_TOO_LARGE,
                         "it takes %zu bytes, and a %s sends at most %zu MiB at once; split it",
                         parcel->bytes.size, is_client ? "client" : "server", limit >> 20);
    }
    return KEEL_OK;
}

// Whether it has sent any.
static bool send_missing_actors(const Parcel *parcel, KeelConnection *connection)
{
    const KeelWorld *world = &parcel->runtime->world->core;
    bool has_sent = false;
    for (size_t i = 0; i < parcel->actors.count; i++) {
        KeelActor *actor = keel_net_anchor(world, keel_world_actor(world, parcel->actors.items[i]));
        if (actor && !(actor->flags & KEEL_ACTOR_ENDING) && !interest_has(connection, actor)) {
            has_sent |= interest_send_now(parcel->runtime, connection, actor);
        }
    }
    return has_sent;
}

void parcel_send(const Parcel *parcel, KeelConnection *connection, KeelSending sending)
{
    if (net_mode(parcel->runtime) == NET_SERVER && send_missing_actors(parcel, connection)) {
        sending = KEEL_SEND_RELIABLY; // or it might overtake them
    }
    (void)keel_connection_send(connection, sending, &parcel->bytes);
}
