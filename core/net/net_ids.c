#include "core/net/net_ids.h"

#include "core/prefab/origin.h"
#include "core/prefab/tables.h"

#include <inttypes.h>
#include <stdlib.h>

KeelActor *keel_net_anchor(const KeelWorld *world, KeelActor *actor)
{
    while (actor && !keel_actor_net(actor)) {
        actor = keel_actor_maker(world, actor);
    }
    return actor;
}

KeelValue keel_part_name(const KeelWorld *world, const KeelActor *actor)
{
    const KeelActor *maker = keel_actor_maker(world, actor);
    const KeelOrigin *origin = maker ? keel_actor_origin(maker) : NULL;
    for (size_t i = 0; origin && i < origin->parts.count; i++) {
        if (origin->parts.items[i].actor == actor->id) {
            return origin->parts.items[i].name;
        }
    }
    return (KeelValue){0};
}

KeelActor *keel_net_ids_find(const KeelNetIds *ids, KeelNetId id)
{
    const KeelNetActor *net = ids->is_client ? keel_net_replica_find(ids->world, id)
                                             : keel_net_actor_find(ids->world, id);
    return net && !(net->actor->flags & KEEL_ACTOR_ENDING) ? net->actor : NULL;
}

static KeelStatus lend(KeelNetIds *ids, const char *text, KeelValue *string, KeelError *error)
{
    KeelMemory *memory = ids->world->memory;
    if (!keel_array_reserve(memory, &ids->lent, ids->lent.count + 1) ||
        keel_string_new(memory, text, strlen(text), string) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    ids->lent.items[ids->lent.count++] = *string;
    return KEEL_OK;
}

// False if a maker no longer knows its part.
static bool write_path(KeelBuffer *path, const KeelWorld *world, const KeelActor *actor)
{
    if (keel_actor_net(actor)) {
        keel_buffer_format(path, "%" PRIu64, keel_actor_net(actor)->id);
        return true;
    }
    KeelValue name = keel_part_name(world, actor);
    if (name.type == KEEL_NIL || !write_path(path, world, keel_actor_maker(world, actor))) {
        return false;
    }
    keel_buffer_format(path, "/%s", keel_text_of(name));
    return true;
}

static KeelStatus actor_to_id(KeelNetIds *ids, KeelActor *actor, KeelValue *id, KeelError *error)
{
    const KeelActor *anchor = keel_net_anchor(ids->world, actor);
    if (!anchor || keel_actor_is_replica(anchor) != ids->is_client) {
        return KEEL_OK;
    }
    if (anchor == actor) {
        *id = keel_integer((int64_t)keel_actor_net(actor)->id);
        return KEEL_OK;
    }
    KeelBuffer path = {.memory = ids->world->memory};
    KeelStatus status = KEEL_OK;
    if (write_path(&path, ids->world, actor)) {
        status = path.failed ? keel_fail_memory(error) : lend(ids, path.bytes, id, error);
    }
    keel_buffer_free(&path);
    return status;
}

static KeelStatus any_to_id(void *context, KeelReference reference, KeelValue *id, KeelError *error)
{
    KeelNetIds *ids = context;
    *id = (KeelValue){0};
    if (keel_reference_kind(reference) == KEEL_ACTOR_REFERENCE) {
        return actor_to_id(ids, keel_world_actor(ids->world, reference), id, error);
    }
    const KeelPlayer *player = keel_players_get(ids->players, reference);
    return player ? lend(ids, player->id, id, error) : KEEL_OK;
}

static KeelStatus to_id(void *context, KeelReference reference, KeelValue *id, KeelError *error)
{
    const KeelNetIds *ids = context;
    bool is_actor = keel_reference_kind(reference) == KEEL_ACTOR_REFERENCE;
    const KeelActor *actor = is_actor ? keel_world_actor(ids->world, reference) : NULL;
    *id = (KeelValue){0};
    return actor && actor->flags & KEEL_ACTOR_ENDING ? KEEL_OK
                                                     : any_to_id(context, reference, id, error);
}

// Only through parts, so that a path cannot lead out of what was built with the actor.
static KeelActor *follow_path(const KeelWorld *world, KeelActor *actor, const char *path)
{
    while (actor && *path == '/') {
        size_t size = strcspn(++path, "/");
        const KeelPart *part = keel_origin_part(keel_actor_origin(actor), path, size);
        actor = part ? keel_part_actor(world, part) : NULL;
        path += size;
    }
    return *path == '\0' ? actor : NULL;
}

static KeelStatus actor_from_id(KeelNetIds *ids, KeelValue id, KeelReference *reference,
                                KeelError *error)
{
    enum { DECIMAL = 10 };
    char *path = NULL;
    KeelNetId anchor =
        keel_is_text(id) ? strtoull(keel_text_of(id), &path, DECIMAL) : (KeelNetId)id.integer;
    if (ids->seen && !keel_array_push(ids->world->memory, ids->seen, anchor)) {
        return keel_fail_memory(error);
    }
    const KeelActor *actor =
        follow_path(ids->world, keel_net_ids_find(ids, anchor), path ? path : "");
    *reference = actor ? actor->id : 0;
    return KEEL_OK;
}

// A client may hear of a player who is absent, and who is the same one on returning.
static KeelStatus player_from_id(KeelNetIds *ids, const char *id, KeelReference *reference,
                                 KeelError *error)
{
    KeelPlayer *player = keel_players_find(ids->players, id);
    if (!player && ids->is_client) {
        KeelStatus status = keel_players_know(ids->players, id, &player, error);
        if (status != KEEL_OK) {
            return status == KEEL_NO_MEMORY ? status : KEEL_DAMAGED;
        }
    }
    *reference = player ? player->reference : 0;
    return KEEL_OK;
}

static KeelStatus from_id(void *context, KeelReferenceKind kind, KeelValue id,
                          KeelReference *reference, KeelError *error)
{
    bool is_actor = kind == KEEL_ACTOR_REFERENCE;
    if (!keel_is_text(id) && !(is_actor && id.type == KEEL_INTEGER)) {
        return keel_fail(error, KEEL_DAMAGED, "has a damaged reference");
    }
    return is_actor ? actor_from_id(context, id, reference, error)
                    : player_from_id(context, keel_text_of(id), reference, error);
}

KeelCodec keel_net_ids_codec(KeelNetIds *ids)
{
    return (KeelCodec){.schemas = ids->schemas, .context = ids, .to_id = to_id, .from_id = from_id};
}

KeelCodec keel_net_ids_call_codec(KeelNetIds *ids)
{
    KeelCodec codec = keel_net_ids_codec(ids);
    codec.to_id = any_to_id;
    return codec;
}

void keel_net_ids_tidy(KeelNetIds *ids)
{
    for (size_t i = 0; i < ids->lent.count; i++) {
        keel_value_release(ids->lent.items[i]);
    }
    keel_array_free(&ids->lent);
}
