/// Saved games, in the user folder. Only the game may read, write, list and remove them.
/// @module save
#include "bindings/saves/levels.h"
#include "bindings/saves/sections.h"
#include "bindings/vm/arguments.h"
#include "bindings/vm/options.h"
#include "bindings/vm/scratch.h"

/// @class keel.SaveInfo
/// @field slot string
/// @field time integer when it was written, as `os.time` counts
/// @field size integer bytes

/// @class keel.SaveReadOptions
/// @field previous? boolean read the save that the slot held before its last write

typedef struct Read {
    Passage passage;
    KeelSlotJob *job; // once the disk has given it back
} Read;

static void release_read(Entry *entry)
{
    keel_slot_job_free(((Read *)entry)->job);
    passage_release(entry);
}

static const EntryKind read_kind = {
    .name = "read",
    .class = &awaitable_class,
    .size = sizeof(Read),
    .release = release_read,
};

static const EntryKind write_kind = {
    .name = "write",
    .class = &awaitable_class,
    .size = sizeof(Entry),
};

static Saves *check_may_use_saves(lua_State *L)
{
    if (package_of(L)->role == PACKAGE_MOD) {
        raise_error(L, "a mod cannot read or write saves; put its data in keel.storage");
    }
    return saves_of(runtime_of(L));
}

static KeelSaveBytes check_slot(lua_State *L)
{
    KeelSaveBytes slot;
    slot.bytes = check_string(L, 1, &slot.size);
    return slot;
}

// Lost progress is logged whether or not a script looks at the result.
static void finish_write(Runtime *runtime, KeelHandle id, KeelStatus status, KeelError *error)
{
    if (status != KEEL_OK) {
        keel_error_set(error, "cannot save: %s", error->message);
        runtime_log(runtime, KEEL_LOG_WARNING, "%s", error->message);
    }
    awaitable_finish(runtime, id, status == KEEL_OK ? NULL : error->message);
}

static KeelStatus start_job(Runtime *runtime, KeelSlotAction action, KeelSaveBytes slot,
                            KeelHandle owner, KeelError *error)
{
    KeelSlots *slots = &saves_of(runtime)->slots;
    KeelSlotJob *job = NULL;
    KeelStatus status = keel_slot_job_new(slots, action, slot, &job, error);
    if (status == KEEL_OK && action == KEEL_SLOT_WRITE) {
        status = save_encode(runtime, job, error);
    }
    if (status == KEEL_OK) {
        job->owner = owner;
        status = keel_slots_submit(slots, job, error);
    }
    if (status != KEEL_OK) {
        keel_slot_job_free(job);
    }
    return status;
}

/// Saves the world as it is now. Compression and the disk take place in the background, and
/// neither releasing the handle nor quitting stops them. `:wait()` gives true, or nil and a
/// message.
/// @param slot string a file's name without its `.sav`
/// @return keel.Awaitable write
static int l_save_write(lua_State *L)
{
    const Saves *saves = check_may_use_saves(L);
    KeelSaveBytes slot = check_slot(L);
    Runtime *runtime = runtime_of(L);
    KeelHandle id = ((Entry *)registry_add(L, &write_kind))->id;
    KeelError error;
    KeelStatus status = KEEL_REFUSED;
    if (saves->is_closed) {
        keel_error_set(&error, "the world is ending; write from app.on_quit");
    } else if (levels_of(runtime)->is_between) {
        keel_error_set(&error, "the world is being replaced; write before that, or after");
    } else {
        status = start_job(runtime, KEEL_SLOT_WRITE, slot, id, &error);
    }
    if (status != KEEL_OK) {
        finish_write(runtime, id, status, &error);
    }
    return 1;
}

/// Replaces the world by a saved one, under a loading hold. It cancels a travel or a read that is
/// under way. `:wait()` gives true, or nil and a message, and then nothing has changed. Clients
/// follow their server, and cannot read by themselves.
/// @param slot string
/// @param options? keel.SaveReadOptions
/// @return keel.Awaitable read
static int l_save_read(lua_State *L)
{
    static const char *const NAMES[] = {"previous", NULL};
    check_may_use_saves(L);
    lua_settop(L, 2);
    KeelSaveBytes slot = check_slot(L);
    check_options(L, 2, NAMES);
    KeelSlotAction action =
        option_boolean(L, 2, "previous", false) ? KEEL_SLOT_READ_PREVIOUS : KEEL_SLOT_READ;
    Runtime *runtime = runtime_of(L);
    Passage *passage = registry_add(L, &read_kind);
    if (passage_refuse_if_led(passage, "read a save")) {
        return 1;
    }
    KeelError error;
    if (start_job(runtime, action, slot, passage->entry.id, &error) == KEEL_OK) {
        passage_begin(passage, "Reading a save");
    } else {
        awaitable_finish(runtime, passage->entry.id, error.message);
    }
    return 1;
}

/// The saves on the disk, newest first, or nil and a message if their folder cannot be read.
/// @return keel.SaveInfo[]? saves, string? message
static int l_save_list(lua_State *L)
{
    const Saves *saves = check_may_use_saves(L);
    KeelBuffer *found = push_scratch(L);
    KeelError error;
    if (keel_slots_list(&saves->slots, found, &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    const KeelSlotInfo *infos = (const void *)found->bytes;
    lua_newtable(L);
    for (size_t i = 0; i < found->size / sizeof *infos; i++) {
        lua_createtable(L, 0, 3);
        lua_pushstring(L, infos[i].slot);
        lua_setfield(L, -2, "slot");
        lua_pushinteger(L, infos[i].file.modified_at / 1000000000);
        lua_setfield(L, -2, "time");
        lua_pushinteger(L, (lua_Integer)infos[i].file.size);
        lua_setfield(L, -2, "size");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

/// Removes a save and the one before it. Writes that are under way land first.
/// @param slot string
/// @return true? removed, string? message
static int l_save_remove(lua_State *L)
{
    Saves *saves = check_may_use_saves(L);
    KeelError error;
    if (keel_slots_remove(&saves->slots, check_slot(L), &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    lua_pushboolean(L, true);
    return 1;
}

/// Calls a function after each read, when `keel.storage` and the actors are back and before any
/// component's `init` or `post_load`. It is given the version that the calling package had in the
/// save, or nil if the save was made without it.
/// @param callback fun(saved_version: string?)
/// @return keel.Handle listener
static int l_save_on_read(lua_State *L)
{
    return callbacks_add(L, &saves_of(runtime_of(L))->on_read);
}

static int open_save(lua_State *L)
{
    static const luaL_Reg FUNCTIONS[] = {
        {"write", l_save_write},   {"read", l_save_read},       {"list", l_save_list},
        {"remove", l_save_remove}, {"on_read", l_save_on_read}, {NULL, NULL},
    };
    luaL_newlib(L, FUNCTIONS);
    return 1;
}

// For a file that is whole, and holds what the game cannot take.
static KeelStatus explain(const KeelSlotJob *job, KeelStatus status, KeelError *error)
{
    if (status == KEEL_OK) {
        return status;
    }
    keel_error_set(error, "cannot read the save '%s': %s", job->slot, error->message);
    if (status == KEEL_DAMAGED) {
        keel_slot_job_advise(job, error);
    }
    return status;
}

static KeelStatus arrive(Passage *passage, KeelError *error)
{
    KeelSlotJob *job = ((Read *)passage)->job;
    ((Read *)passage)->job = NULL;
    KeelStatus status = explain(job, save_arrive(passage, &job->body, error), error);
    keel_slot_job_free(job);
    return status;
}

// Takes the job.
static KeelStatus load_level(Runtime *runtime, Read *read, KeelSlotJob *job, KeelError *error)
{
    read->job = job;
    if (job->status != KEEL_OK) {
        *error = job->error;
        keel_slot_job_advise(job, error);
        return job->status;
    }
    KeelValue level = {0};
    KeelStatus status = save_decode_level(runtime, job, &level, error);
    if (status == KEEL_OK) {
        const char *name = level.string->size > 0 ? level.string->bytes : NULL;
        status = passage_load(&read->passage, name, arrive, error);
    }
    keel_value_release(level);
    return explain(job, status, error);
}

static void deliver(Runtime *runtime, void *state)
{
    Saves *saves = state;
    // Jobs that scripts start meanwhile are for the next frame.
    size_t count = saves->slots.waiting.count + saves->slots.running.count;
    for (count += saves->slots.done.count; count > 0; count--) {
        KeelSlotJob *job = keel_slots_collect(&saves->slots);
        if (!job) {
            return;
        }
        KeelHandle id = job->owner;
        Read *read = saves->is_closed ? NULL : registry_find(runtime, id, &read_kind);
        KeelError error;
        if (job->action == KEEL_SLOT_WRITE) {
            finish_write(runtime, id, job->status, &job->error);
        }
        if (!read) {
            keel_slot_job_free(job);
        } else if (load_level(runtime, read, job, &error) != KEEL_OK) {
            passage_fail(runtime, id, error.message);
        }
    }
}

static void create(Runtime *runtime, void *state)
{
    ((Saves *)state)->slots = (KeelSlots){.platform = runtime->platform, .memory = runtime->memory};
}

static bool is_busy(const Runtime *runtime, const void *state)
{
    (void)runtime;
    return keel_slots_are_busy(&((const Saves *)state)->slots);
}

static void finish_work(Runtime *runtime, void *state)
{
    (void)runtime;
    keel_slots_finish(&((Saves *)state)->slots);
}

static void end(Runtime *runtime, void *state)
{
    ((Saves *)state)->is_closed = true;
    finish_work(runtime, state);
    deliver(runtime, state);
}

static void destroy(Runtime *runtime, void *state)
{
    end(runtime, state);
    keel_buffer_free(&((Saves *)state)->unknown_sections);
}

const Module save_module = {
    .name = "save",
    .open = open_save,
    .state_size = sizeof(Saves),
    .create = create,
    .step[PHASE_LOADS] = deliver,
    .is_busy = is_busy,
    .finish_work = finish_work,
    .end = end,
    .destroy = destroy,
};
