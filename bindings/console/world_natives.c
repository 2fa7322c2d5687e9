// What :actors and :inspect are made of. Unlike queries, they see inactive and state actors too.
#include "bindings/console/console.h"
#include "bindings/values/convert.h"
#include "bindings/vm/arguments.h"
#include "bindings/world/actors.h"
#include "core/base/glob.h"
#include "core/prefab/origin.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"

static const struct {
    KeelActorFlag flag;
    const char *word;
} flag_words[] = {
    {KEEL_ACTOR_STATE, "state"},           {KEEL_ACTOR_INACTIVE, "inactive"},
    {KEEL_ACTOR_HIDDEN, "hidden"},         {KEEL_ACTOR_NO_COLLISION, "no collision"},
    {KEEL_ACTOR_PERSISTENT, "persistent"}, {KEEL_ACTOR_UNSAVED, "not saved"},
};

static const KeelActor *actor_at(const KeelLink *link)
{
    return link ? KEEL_CONTAINER(link, KeelActor, in_world) : NULL;
}

static void append(lua_State *L)
{
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

// Its name after those of its named ancestors: "room_a/chest".
static const char *push_path(lua_State *L, const KeelActor *actor)
{
    const char *name = keel_actor_name(actor);
    const char *path = lua_pushstring(L, name ? name : "");
    for (actor = keel_actor_parent(actor); name && actor && keel_actor_name(actor);
         actor = keel_actor_parent(actor)) {
        path = lua_pushfstring(L, "%s/%s", keel_actor_name(actor), path);
        lua_remove(L, -2);
    }
    return path;
}

static bool matches(lua_State *L, const KeelGlob *glob, const KeelActor *actor)
{
    const char *name = keel_actor_name(actor);
    const char *prefab = keel_actor_prefab(actor);
    if ((name && keel_glob_matches(glob, name)) || (prefab && keel_glob_matches(glob, prefab))) {
        return true;
    }
    bool is_match = keel_glob_matches(glob, push_path(L, actor));
    lua_pop(L, 1);
    return is_match;
}

static int list_actors(lua_State *L)
{
    KeelGlob glob;
    KeelError error;
    if (keel_glob_parse(check_text(L, 1), &glob, &error) != KEEL_OK) {
        return push_failure(L, error.message);
    }
    int64_t limit = check_integer(L, 2);
    lua_Integer total = 0;
    lua_newtable(L);
    for (const KeelActor *actor = actor_at(peek_world(L)->actors.first); actor;
         actor = actor_at(actor->in_world.next)) {
        if (matches(L, &glob, actor) && total++ < limit) {
            push_actor(L, actor->id);
            append(L);
        }
    }
    lua_pushinteger(L, total);
    return 2;
}

static int actor_with_id(lua_State *L)
{
    uint64_t serial = (uint64_t)check_integer(L, 1);
    const KeelActor *actor = actor_at(peek_world(L)->actors.first);
    while (actor && keel_reference_serial(actor->id) != serial) {
        actor = actor_at(actor->in_world.next);
    }
    push_actor(L, actor ? actor->id : 0);
    return 1;
}

static void push_components(lua_State *L, const KeelActor *actor, bool wants_fields)
{
    lua_newtable(L);
    for (const KeelComponent *component = actor->components; component;
         component = component->next) {
        lua_newtable(L);
        lua_pushstring(L, keel_schema_name(component->type->schema));
        lua_setfield(L, -2, "type");
        push_value(L, wants_fields ? component->data : (KeelValue){0});
        lua_setfield(L, -2, "fields");
        append(L);
    }
}

static int describe_actor(lua_State *L)
{
    const KeelActor *actor = check_actor(L, 1);
    bool wants_fields = lua_toboolean(L, 2);
    lua_newtable(L);
    push_path(L, actor);
    lua_setfield(L, -2, "path");
    lua_newtable(L);
    for (size_t i = 0; i < KEEL_COUNT(flag_words); i++) {
        if (actor->flags & flag_words[i].flag) {
            lua_pushstring(L, flag_words[i].word);
            append(L);
        }
    }
    lua_setfield(L, -2, "flags");
    lua_newtable(L);
    for (const KeelTagging *tagging = actor->tags; tagging; tagging = tagging->next) {
        lua_pushstring(L, tagging->tag->spelling);
        append(L);
    }
    lua_setfield(L, -2, "tags");
    push_components(L, actor, wants_fields);
    lua_setfield(L, -2, "components");
    return 1;
}

void add_world_natives(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"actors", list_actors},
        {"actor_with_id", actor_with_id},
        {"describe_actor", describe_actor},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
