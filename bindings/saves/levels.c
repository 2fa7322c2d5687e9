#include "bindings/saves/levels.h"

#include "bindings/loading/bundles.h"
#include "bindings/loading/holds.h"
#include "bindings/vm/arguments.h"
#include "core/base/text.h"
#include "core/value/table.h"
#include "core/world/hierarchy.h"

// What `end_play` spawns belongs to the old level too, and so on, this many times over.
enum { ENDING_ROUNDS = 8 };

Levels *levels_of(const Runtime *runtime)
{
    return runtime_state(runtime, &levels_module);
}

bool levels_are_led(const Runtime *runtime)
{
    const LevelHooks *hooks = levels_of(runtime)->hooks;
    return hooks && hooks->is_led(runtime);
}

static void release_level(Entry *entry)
{
    Level *level = (Level *)entry;
    keel_list_remove(&level->link);
    keel_free(level->name);
    keel_free(level->prefab);
    keel_value_release(level->assets);
}

const EntryKind level_kind = {
    .name = "level",
    .class = &handle_class,
    .size = sizeof(Level),
    .release = release_level,
};

KeelStatus level_find(const Runtime *runtime, const char *name, Level **level, KeelError *error)
{
    KeelNearest nearest = {.wanted = name};
    for (KeelLink *link = levels_of(runtime)->defined.first; link; link = link->next) {
        Level *known = KEEL_CONTAINER(link, Level, link);
        if (known->entry.is_set_aside) {
            continue;
        }
        if (strcmp(known->name, name) == 0) {
            *level = known;
            return KEEL_OK;
        }
        keel_nearest_offer(&nearest, known->name);
    }
    return keel_fail(error, KEEL_NOT_FOUND, "no level '%s' is defined%s", name,
                     keel_nearest_hint(&nearest));
}

static void release_by_id(const Runtime *runtime, KeelHandle id)
{
    registry_release(registry_find(runtime, id, NULL));
}

void passage_release(Entry *entry)
{
    Passage *passage = (Passage *)entry;
    keel_free(passage->level);
    release_by_id(entry->package->runtime, passage->assets);
}

void passage_begin(Passage *passage, const char *reason)
{
    Runtime *runtime = passage->entry.package->runtime;
    KeelHandle id = passage->entry.id;
    KeelHandle replaced = levels_of(runtime)->passage;
    levels_of(runtime)->passage = id;
    // The new hold comes before the old one goes, so that a loading screen stays up.
    KeelStatus status =
        hold_add_for(&passage->entry, (HoldOptions){.reason = reason}, &passage->hold);
    release_by_id(runtime, replaced);
    if (status != KEEL_OK) {
        passage_fail(runtime, id, keel_status_text(status));
    }
}

bool passage_refuse_if_led(Passage *passage, const char *verb)
{
    Runtime *runtime = passage->entry.package->runtime;
    if (!levels_are_led(runtime)) {
        return false;
    }
    KeelError error;
    keel_error_set(&error, "a client cannot %s: it follows its server; check net.is_server() first",
                   verb);
    passage_fail(runtime, passage->entry.id, error.message);
    return true;
}

// The bundle is the level's package's, whose paths these are, and outlasts a reload of any file.
static KeelStatus load_assets(const Level *level, KeelHandle *id, KeelError *error)
{
    Package *package = level->entry.package;
    size_t count = keel_table_length(level->assets.node);
    const char **paths = keel_allocate(package->vm.memory, count * sizeof *paths);
    Bundle *bundle = paths ? registry_add_for(package, &bundle_kind) : NULL;
    if (!bundle) {
        keel_free(paths);
        return keel_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        paths[i] = keel_table_get(level->assets.node, keel_integer((int64_t)i + 1)).string->bytes;
    }
    bundle->entry.file = NULL;
    bundle->entry.place = level->entry.place;
    *id = bundle->entry.id;
    KeelStatus status = bundle_start(bundle, (BundleOptions){.paths = {paths, count}}, error);
    keel_free(paths);
    return status;
}

KeelStatus passage_load(Passage *passage, const char *level,
                        KeelStatus (*arrive)(Passage *, KeelError *), KeelError *error)
{
    passage->arrive = arrive;
    if (!level) {
        return KEEL_OK;
    }
    Runtime *runtime = passage->entry.package->runtime;
    Level *found = NULL;
    KeelStatus status = level_find(runtime, level, &found, error);
    if (status != KEEL_OK) {
        return status;
    }
    passage->level = keel_copy_text(runtime->memory, level);
    if (!passage->level) {
        return keel_fail_memory(error);
    }
    return found->assets.type == KEEL_NIL ? KEEL_OK : load_assets(found, &passage->assets, error);
}

void passage_fail(Runtime *runtime, KeelHandle id, const char *message)
{
    Passage *passage = registry_find(runtime, id, NULL);
    const Entry *entry = passage ? &passage->entry : NULL;
    if (passage && passage->fail) {
        passage->fail(passage, message);
    } else if (entry && entry->waiters.count == 0) {
        vm_log(&entry->package->vm, KEEL_LOG_WARNING, "%s:%d: %s", entry->place.source,
               entry->place.line, message);
    }
    awaitable_finish(runtime, id, message);
}

static bool stays(const KeelActor *actor, const Arrival *arrival)
{
    uint32_t needed = KEEL_ACTOR_PERSISTENT | (arrival->is_loaded ? KEEL_ACTOR_UNSAVED : 0);
    return (actor->flags & KEEL_ACTOR_STATE) || (actor->flags & needed) == needed ||
           keel_actor_is_replica(actor);
}

// A save holds what is attached to a state actor, so a read replaces that too.
static bool shelters(const KeelActor *actor, const Arrival *arrival)
{
    return stays(actor, arrival) && !(arrival->is_loaded && (actor->flags & KEEL_ACTOR_STATE));
}

static bool is_sheltered(const KeelActor *actor, const Arrival *arrival)
{
    do {
        actor = keel_actor_parent(actor);
    } while (actor && !shelters(actor, arrival));
    return actor != NULL;
}

// Lists the topmost of the old actors that end, and frees those that stay from their parents.
static void gather_leaving(Runtime *runtime, const Arrival *arrival, uint64_t serial_after,
                           KeelActorIds *leaving)
{
    KeelWorld *world = &runtime->world->core;
    for (KeelLink *link = world->actors.first; link; link = link->next) {
        KeelActor *actor = KEEL_CONTAINER(link, KeelActor, in_world);
        uint64_t serial = keel_reference_serial(actor->id);
        bool is_new = serial > arrival->serial_before && serial <= serial_after;
        if (is_new || is_sheltered(actor, arrival)) {
            continue;
        }
        const KeelActor *parent = keel_actor_parent(actor);
        bool is_topmost = !parent || stays(parent, arrival);
        if (stays(actor, arrival) && !is_topmost) {
            keel_actor_detach(world, actor);
        } else if (!stays(actor, arrival) && is_topmost) {
            (void)keel_array_push(runtime->memory, leaving, actor->id); // or in the next round
        }
    }
}

static void end_old_actors(Runtime *runtime, const Arrival *arrival)
{
    uint64_t serial_after = runtime->world->core.last_serial;
    KeelActorIds leaving = {0};
    for (int round = 0; round < ENDING_ROUNDS && (round == 0 || leaving.count > 0); round++) {
        leaving.count = 0;
        gather_leaving(runtime, arrival, serial_after, &leaving);
        for (size_t i = 0; i < leaving.count; i++) {
            actor_destroy(runtime, leaving.items[i], END_TRAVEL);
        }
    }
    keel_array_free(&leaving);
}

void passage_arrive(Passage *passage, const Arrival *arrival)
{
    Runtime *runtime = passage->entry.package->runtime;
    Levels *levels = levels_of(runtime);
    KeelHandle id = passage->entry.id;
    KeelHandle old_assets = levels->assets;
    char *level = passage->level;
    levels->assets = passage->assets;
    levels->passage = 0;
    passage->assets = 0;
    passage->level = NULL;

    levels->is_between = true;
    end_old_actors(runtime, arrival);
    keel_free(levels->current);
    levels->current = level;
    if (levels->hooks) {
        levels->hooks->on_change(runtime);
    }
    const KeelActorIds *actors = arrival->settle(runtime, arrival->context);
    levels->is_between = false;

    actors_start(runtime, actors->items, actors->count, arrival->is_loaded);
    release_by_id(runtime, old_assets);
    awaitable_finish(runtime, id, NULL);
}

static KeelStatus advance(Runtime *runtime, Passage *passage, KeelError *error)
{
    const Bundle *bundle = registry_find(runtime, passage->assets, &bundle_kind);
    if (passage->assets != 0 && !bundle) {
        return keel_fail(error, KEEL_NOT_FOUND, "the package of the level '%s' has stopped",
                         passage->level);
    }
    if (bundle && !bundle->core.is_done) {
        Hold *hold = registry_find(runtime, passage->hold, &hold_kind);
        if (hold) {
            hold_set_progress(hold, bundle->core.progress);
        }
        return KEEL_OK;
    }
    if (bundle && bundle->core.failures > 0) {
        bundle_summarize_failures(bundle, error);
        return keel_fail(error, KEEL_NOT_FOUND, "cannot load the level '%s': %s", passage->level,
                         error->message);
    }
    return passage->arrive(passage, error);
}

static void step(Runtime *runtime, void *state)
{
    KeelHandle id = ((Levels *)state)->passage;
    Passage *passage = id != 0 ? registry_find(runtime, id, NULL) : NULL;
    KeelError error;
    if (passage && passage->arrive && advance(runtime, passage, &error) != KEEL_OK) {
        passage_fail(runtime, id, error.message);
    }
}

static bool is_passing(const Runtime *runtime, const void *state)
{
    return registry_find(runtime, ((const Levels *)state)->passage, NULL) != NULL;
}

static void destroy(Runtime *runtime, void *state)
{
    (void)runtime;
    keel_free(((Levels *)state)->current);
}

const Module levels_module = {
    .state_size = sizeof(Levels),
    .step[PHASE_LOADS] = step,
    .is_busy = is_passing,
    .destroy = destroy,
};
