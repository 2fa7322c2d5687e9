#include "bindings/loading/asset_objects.h"

#include "bindings/values/json_text.h"
#include "bindings/vm/arguments.h"

/// A loaded file. It stays in memory for as long as this object, or a bundle of it, does. Two
/// objects of one file are equal.
/// @class keel.Asset
/// @field path string in its real spelling, after `package:` if it was asked for so
/// @field size integer of the file, in bytes
/// @field width? integer of an image, in pixels
/// @field height? integer

enum {
    SWEEP_BYTES = 1 << 20, // less than this is left to the collector's own pace
    SWEEP_REPEAT_SECONDS = 10,
    SWEEP_CYCLES = 2, // the one under way may have marked an object before it was dropped
};

#define SWEEP_SECONDS_PER_FRAME 0.0005

// One in each state that has had asset objects, in its Lua registry.
typedef struct Census {
    KeelList objects;
    uint64_t sweep_number;
    int cycles_left;
} Census;

static const char CENSUS_KEY;

typedef struct AssetObject {
    KeelAsset *asset; // NULL once finalized
    KeelLink in_census;
    char prefix[];
} AssetObject;

static Census *find_census(lua_State *L)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &CENSUS_KEY);
    Census *census = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return census;
}

static Census *open_census(lua_State *L)
{
    Census *census = find_census(L);
    if (!census) {
        census = lua_newuserdatauv(L, sizeof *census, 0);
        *census = (Census){0};
        lua_rawsetp(L, LUA_REGISTRYINDEX, &CENSUS_KEY);
    }
    return census;
}

void push_asset(lua_State *L, const KeelBundleEntry *entry)
{
    Census *census = open_census(L);
    size_t prefix_size = strlen(entry->prefix) + 1;
    AssetObject *object = class_new(L, &asset_class, sizeof *object + prefix_size, 0);
    memcpy(object->prefix, entry->prefix, prefix_size);
    object->asset = entry->asset;
    object->in_census = (KeelLink){0};
    keel_asset_retain(object->asset);
    keel_list_append(&census->objects, &object->in_census);
}

void asset_objects_visit(lua_State *L, void (*visit)(KeelAsset *, void *), void *context)
{
    const Census *census = find_census(L);
    for (KeelLink *link = census ? census->objects.first : NULL; link; link = link->next) {
        visit(KEEL_CONTAINER(link, AssetObject, in_census)->asset, context);
    }
}

static int finalize_asset(lua_State *L)
{
    AssetObject *object = class_check(L, 1, &asset_class);
    if (object->asset) {
        keel_asset_release(object->asset);
        object->asset = NULL;
        keel_list_remove(&object->in_census);
    }
    return 0;
}

const KeelAsset *check_asset(lua_State *L, int argument)
{
    const AssetObject *object = class_check(L, argument, &asset_class);
    if (!object->asset) {
        raise_argument(L, argument, "the asset has been collected");
    }
    return object->asset;
}

static int get_path(lua_State *L)
{
    const char *path = keel_file_path(check_asset(L, 1)->file);
    const AssetObject *object = lua_touserdata(L, 1);
    lua_pushfstring(L, "%s%s", object->prefix, path);
    return 1;
}

static int get_size(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)check_asset(L, 1)->size);
    return 1;
}

static int push_side(lua_State *L, uint32_t pixels)
{
    if (pixels > 0) {
        lua_pushinteger(L, pixels);
    } else {
        lua_pushnil(L);
    }
    return 1;
}

static int get_width(lua_State *L)
{
    return push_side(L, check_asset(L, 1)->image.width);
}

static int get_height(lua_State *L)
{
    return push_side(L, check_asset(L, 1)->image.height);
}

static int assets_equal(lua_State *L)
{
    const AssetObject *a = class_test(L, 1, &asset_class);
    const AssetObject *b = class_test(L, 2, &asset_class);
    lua_pushboolean(L, a && b && a->asset == b->asset);
    return 1;
}

static int asset_to_string(lua_State *L)
{
    get_path(L);
    lua_pushfstring(L, "asset %s", lua_tostring(L, -1));
    return 1;
}

/// A copy of the file's contents.
/// @method keel.Asset:bytes
/// @return string bytes
static int l_asset_bytes(lua_State *L)
{
    const KeelAsset *asset = check_asset(L, 1);
    lua_pushlstring(L, asset->bytes, asset->size);
    return 1;
}

/// Reads the file as JSON, afresh at each call. If it is not JSON, gives nil and a message with
/// the file and line.
/// @method keel.Asset:json
/// @return any value, string? message
static int l_asset_json(lua_State *L)
{
    const KeelAsset *asset = check_asset(L, 1);
    get_path(L);
    return push_json(L, asset->bytes, asset->size, lua_tostring(L, -1));
}

static const luaL_Reg ASSET_METHODS[] = {
    {"bytes", l_asset_bytes},
    {"json", l_asset_json},
    {NULL, NULL},
};

static const luaL_Reg ASSET_PROPERTIES[] = {
    {"path", get_path},     {"size", get_size}, {"width", get_width},
    {"height", get_height}, {NULL, NULL},
};

static const luaL_Reg ASSET_METAMETHODS[] = {
    {"__gc", finalize_asset},
    {"__eq", assets_equal},
    {"__tostring", asset_to_string},
    {NULL, NULL},
};

const Class asset_class = {
    .name = "keel.Asset",
    .methods = ASSET_METHODS,
    .properties = ASSET_PROPERTIES,
    .metamethods = ASSET_METAMETHODS,
};

static void sweep_state(lua_State *L, void *context)
{
    const AssetSweep *sweep = context;
    Census *census = find_census(L);
    if (!census || !lua_gc(L, LUA_GCISRUNNING)) {
        return;
    }
    if (census->sweep_number != sweep->number) {
        census->sweep_number = sweep->number;
        census->cycles_left = SWEEP_CYCLES;
    }
    const KeelPlatform *platform = vm_of(L)->group->platform;
    double deadline = keel_now(platform) + SWEEP_SECONDS_PER_FRAME;
    while (census->cycles_left > 0 && census->objects.first && keel_now(platform) < deadline) {
        census->cycles_left -= lua_gc(L, LUA_GCSTEP, 0);
    }
}

void asset_objects_sweep(Runtime *runtime, AssetSweep *sweep, const KeelAssets *assets)
{
    size_t bytes = assets->unclaimed_bytes;
    if (bytes >= SWEEP_BYTES) {
        double now = keel_clock_unscaled_time(&runtime->clock);
        if (bytes >= sweep->least_bytes + SWEEP_BYTES ||
            now >= sweep->started_at + SWEEP_REPEAT_SECONDS) {
            *sweep = (AssetSweep){sweep->number + 1, now, bytes};
        }
        if (runtime->builtin->vm.main) { // its state opens on first use
            vm_call(&runtime->builtin->vm, sweep_state, sweep);
        }
        for (size_t i = 0; i < runtime->packages.count; i++) {
            vm_call(&runtime->packages.items[i]->vm, sweep_state, sweep);
        }
    }
    if (assets->unclaimed_bytes < sweep->least_bytes) {
        sweep->least_bytes = assets->unclaimed_bytes;
    }
}
