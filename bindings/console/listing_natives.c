// The registry as plain tables, for the console's listings.
#include "bindings/console/console.h"
#include "bindings/console/visit.h"
#include "bindings/loading/bundles.h"
#include "bindings/loading/holds.h"
#include "bindings/runtime/timers.h"
#include "bindings/vm/table_fields.h"

static void set_place(lua_State *L, const char *key, Place place)
{
    lua_pushfstring(L, "%s:%d", place.source, place.line);
    lua_setfield(L, -2, key);
}

static void describe_timer(lua_State *L, const Timed *timed)
{
    const Runtime *runtime = timed->entry.package->runtime;
    const KeelClock *clock = &runtime->clock;
    if (timed->timer.bucket) {
        const KeelWheel *wheel = &runtime->timers[timed->timeline];
        KeelTicks left = keel_wheel_deadline(wheel, &timed->timer) - clock->now[timed->timeline];
        set_number_field(L, "seconds_left", keel_clock_seconds(clock, left));
        set_boolean_field(L, "is_paused", !keel_clock_is_moving(clock, timed->timeline));
    }
}

static void describe_task(lua_State *L, const Task *task)
{
    lua_State *thread = task_thread(task);
    if (thread && !task->is_running) {
        set_place(L, "waits_at", place_of_caller(thread));
        set_text_field(L, "waits_for", task->waits_for);
    }
    describe_timer(L, &task->timed);
}

static void describe_bundle(lua_State *L, const KeelBundle *bundle)
{
    set_count_field(L, "files", bundle->count);
    set_count_field(L, "failures", bundle->failures);
    set_number_field(L, "progress", bundle->progress);
    if (bundle->first) {
        lua_pushfstring(L, "%s%s", bundle->first->prefix, bundle->first->path);
        lua_setfield(L, -2, "first_file");
    }
}

static void set_waiters(lua_State *L, const Entry *entry)
{
    lua_newtable(L);
    lua_Integer count = 0;
    for (KeelLink *link = entry->waiters.first; link; link = link->next) {
        lua_pushinteger(L, (lua_Integer)KEEL_CONTAINER(link, Task, in_queue)->timed.entry.id);
        lua_rawseti(L, -2, ++count);
    }
    lua_setfield(L, -2, "waiters");
}

static void push_entry(lua_State *L, const Entry *entry)
{
    lua_newtable(L);
    set_count_field(L, "id", entry->id);
    set_text_field(L, "kind", entry->kind->name);
    set_text_field(L, "package", entry->package->vm.name);
    set_place(L, "source", entry->place);
    if (entry->waiters.first) {
        set_waiters(L, entry);
    }
    if (entry->in_owner.list) {
        set_count_field(L, "owner", KEEL_CONTAINER(entry->in_owner.list, Entry, dependants)->id);
    }
    if (entry->kind == &task_kind) {
        describe_task(L, (const Task *)entry);
    } else if (entry->kind == &repeater_kind) {
        describe_timer(L, (const Timed *)entry);
    } else if (entry->kind == &bundle_kind) {
        describe_bundle(L, &((const Bundle *)entry)->core);
    } else if (entry->kind == &hold_kind && ((const Hold *)entry)->added_by != 0) {
        set_count_field(L, "added_by", ((const Hold *)entry)->added_by);
    }
}

// The console's own errands come and go within a frame, and are of no interest.
static bool is_errand(const Entry *entry)
{
    return is_visiting_task(entry) && !((const Task *)entry)->waits_for;
}

// No script runs meanwhile, and a finalizer cannot release anything, so the lists stay as they are.
static int list_entries(lua_State *L)
{
    const Runtime *runtime = runtime_of(L);
    lua_newtable(L);
    lua_Integer count = 0;
    for (size_t i = 0; i < runtime->packages.count; i++) {
        for (KeelLink *link = runtime->packages.items[i]->entries.first; link; link = link->next) {
            const Entry *entry = KEEL_CONTAINER(link, Entry, in_package);
            if (!is_errand(entry)) {
                push_entry(L, entry);
                lua_rawseti(L, -2, ++count);
            }
        }
    }
    return 1;
}

void add_listing_natives(lua_State *L)
{
    lua_pushcfunction(L, list_entries);
    lua_setfield(L, -2, "entries");
}
