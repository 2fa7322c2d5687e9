#include "core/prefab/difference.h"
#include "core/save/draft.h"
#include "core/save/snapshot_values.h"
#include "core/value/table.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"

#include <stdlib.h>

struct KeelCapture {
    KeelStage stage;
    KEEL_ARRAY(KeelActor *) actors; // oldest first
    KeelMap places;                 // from an actor's id to its item of `actors`
};

// A walk stops at what it has met before, so each actor costs one visit however often it is given.
static bool gather(KeelCapture *capture, KeelActor *actor)
{
    if (!actor || actor->flags & (KEEL_ACTOR_ENDING | KEEL_ACTOR_UNSAVED | KEEL_ACTOR_SET_ASIDE) ||
        keel_map_get_id(&capture->places, actor->id)) {
        return true;
    }
    KeelMemory *memory = capture->stage.memory;
    bool is_gathered = keel_array_push(memory, &capture->actors, actor) &&
                       keel_map_put_id(memory, &capture->places, actor->id, actor);
    for (KeelActor *child = keel_actor_first_child(actor); child && is_gathered;
         child = keel_actor_next_sibling(child)) {
        is_gathered = gather(capture, child);
    }
    return is_gathered;
}

static bool gather_all(KeelCapture *capture, const KeelActorIds *actors)
{
    const KeelWorld *world = capture->stage.world;
    bool is_gathered = true;
    for (size_t i = 0; actors && i < actors->count && is_gathered; i++) {
        is_gathered = gather(capture, keel_world_actor(world, actors->items[i]));
    }
    for (KeelLink *link = world->actors.first; !actors && link && is_gathered; link = link->next) {
        KeelActor *actor = KEEL_CONTAINER(link, KeelActor, in_world);
        is_gathered = keel_actor_parent(actor) || gather(capture, actor);
    }
    return is_gathered;
}

static int compare_ages(const void *a, const void *b)
{
    uint64_t first = keel_reference_serial((*(KeelActor *const *)a)->id);
    uint64_t second = keel_reference_serial((*(KeelActor *const *)b)->id);
    return (first > second) - (first < second);
}

// Restoring in the order of age keeps the order of `world.each` and of ticks.
static bool number_by_age(KeelCapture *capture)
{
    if (capture->actors.count > 0) {
        qsort(capture->actors.items, capture->actors.count, sizeof(KeelActor *), compare_ages);
    }
    bool is_put = true;
    for (size_t i = 0; i < capture->actors.count && is_put; i++) {
        KeelActor **place = &capture->actors.items[i];
        is_put = keel_map_put_id(capture->stage.memory, &capture->places, (*place)->id, place);
    }
    return is_put;
}

KeelStatus keel_capture_open(KeelStage stage, const KeelActorIds *actors, KeelCapture **capture,
                             KeelError *error)
{
    KeelCapture *opened = keel_allocate(stage.memory, sizeof *opened);
    if (!opened) {
        return keel_fail_memory(error);
    }
    opened->stage = stage;
    if (!gather_all(opened, actors) || !number_by_age(opened)) {
        keel_capture_close(opened);
        return keel_fail_memory(error);
    }
    *capture = opened;
    return KEEL_OK;
}

void keel_capture_close(KeelCapture *capture)
{
    if (capture) {
        keel_array_free(&capture->actors);
        keel_map_free(&capture->places);
        keel_free(capture);
    }
}

size_t keel_capture_count(const KeelCapture *capture)
{
    return capture->actors.count;
}

int64_t keel_capture_id(const KeelCapture *capture, KeelActorId actor)
{
    KeelActor **place = keel_map_get_id(&capture->places, actor);
    return place ? place - capture->actors.items + 1 : 0;
}

static int64_t id_of(void *capture, KeelActorId actor)
{
    return keel_capture_id(capture, actor);
}

KeelStatus keel_capture_pack(KeelCapture *capture, KeelValue value, KeelValue *packed,
                             KeelError *error)
{
    KeelNumbering numbering = {.stage = &capture->stage, .context = capture, .id_of = id_of};
    return keel_value_pack(numbering, value, packed, error);
}

// A part without a record counts as destroyed, unless it is unsaved: then it is built anew.
static KeelStatus settle_parts(const KeelCapture *capture, KeelValue difference, KeelError *error)
{
    KeelValue parts = keel_named(difference, "parts");
    KeelStatus status = KEEL_OK;
    KeelPair part;
    size_t cursor = 0;
    while (status == KEEL_OK && keel_next_pair(parts, &cursor, &part)) {
        if (part.value.type != KEEL_ACTOR) {
            status = settle_parts(capture, part.value, error);
        } else if (keel_capture_id(capture, part.value.reference) == 0) {
            const KeelActor *actor = keel_world_actor(capture->stage.world, part.value.reference);
            bool is_unsaved = actor && actor->flags & KEEL_ACTOR_UNSAVED;
            status = keel_table_set(parts.node, part.key,
                                    is_unsaved ? (KeelValue){0} : keel_boolean(false), error);
        }
    }
    return status;
}

static void put_vector(KeelDraft *record, KeelTraitIndex trait, KeelVec3 vector)
{
    KeelValue written = {0};
    if (record->status == KEEL_OK &&
        !keel_trait_write(record->memory, trait, (KeelTraitValue){.vector = vector}, &written)) {
        record->status = keel_fail_memory(record->error);
    }
    keel_draft_put(record, keel_trait_key(trait), written);
}

static void put_family(const KeelCapture *capture, KeelDraft *record, const KeelActor *actor)
{
    const KeelActor *parent = keel_actor_parent(actor);
    if (parent && keel_capture_id(capture, parent->id) == 0) {
        // The parent may be gone by the restore, so the transform must make sense without it.
        KeelTransform transform = keel_actor_transform(capture->stage.world, actor);
        put_vector(record, KEEL_TRAIT_POSITION, transform.position);
        put_vector(record, KEEL_TRAIT_ROTATION, transform.rotation);
        put_vector(record, KEEL_TRAIT_SCALE, transform.scale);
        keel_draft_put(record, "parent", keel_reference(parent->id));
    }
    KeelDraft children = {.memory = record->memory, .error = record->error};
    for (const KeelActor *child = keel_actor_first_child(actor); child;
         child = keel_actor_next_sibling(child)) {
        int64_t id = keel_capture_id(capture, child->id);
        keel_draft_put(&children, NULL, id == 0 ? (KeelValue){0} : keel_integer(id));
    }
    keel_draft_put_draft(record, "children", &children);
}

// A maker's groups switch its parts off again, but one without its maker must say so itself.
static void put_switch(const KeelCapture *capture, KeelDraft *record, const KeelActor *actor)
{
    const KeelOrigin *origin = keel_actor_origin(actor);
    if (actor->flags & KEEL_ACTOR_SWITCHED_OFF &&
        (!origin || keel_capture_id(capture, origin->maker) == 0)) {
        keel_draft_put(record, "switched_off", keel_boolean(true));
    }
}

// A state actor's owner follows from whose it is.
static void put_owner(KeelDraft *record, const KeelActor *actor)
{
    const KeelNetActor *net = keel_actor_net(actor);
    if (net && !(actor->flags & KEEL_ACTOR_STATE)) {
        keel_draft_put(record, "owner", keel_reference(net->owner));
    }
}

KeelStatus keel_capture_record(KeelCapture *capture, size_t index, KeelValue *record,
                               KeelError *error)
{
    KeelActor *actor = capture->actors.items[index];
    KeelStage stage = capture->stage;
    KeelDraft draft = {.memory = stage.memory, .error = error};
    draft.status =
        keel_difference_take(stage.prefabs, stage.memory, actor, true, &draft.table, error);
    if (draft.status == KEEL_OK) {
        draft.status = settle_parts(capture, draft.table, error);
    }
    keel_draft_put(&draft, "id", keel_integer((int64_t)index + 1));
    if (actor->extras) {
        put_family(capture, &draft, actor);
        put_switch(capture, &draft, actor);
        put_owner(&draft, actor);
        keel_draft_put(&draft, "instigator", keel_reference(actor->extras->instigator));
    }
    KeelValue live;
    KeelStatus status = keel_draft_finish(&draft, &live);
    if (status == KEEL_OK) {
        status = keel_capture_pack(capture, live, record, error);
    }
    keel_value_release(live);
    if (status != KEEL_OK && status != KEEL_NO_MEMORY && error) {
        keel_error_set(error, "%s cannot be saved: %s",
                       keel_actor_label(stage.world, actor->id).text, error->message);
    }
    return status;
}
