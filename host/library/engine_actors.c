// Reading and moving actors from the engine.
#include "bindings/world/actors.h"
#include "core/base/tags.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"
#include "host/library/embedding.h"

static KeelWorld *world_in(const KeelRuntime *runtime)
{
    return &runtime->core->world->core;
}

// NULL with the failure in `result`.
static KeelActor *find(KeelRuntime *runtime, const char *call, KeelId id, KeelResult *result)
{
    *result = call_check(runtime, call);
    if (*result != KEEL_SUCCESS) {
        return NULL;
    }
    KeelActor *actor = keel_world_actor(world_in(runtime), id);
    if (!actor) {
        *result = call_fail(KEEL_ERROR_NOT_FOUND, "%s: that actor is gone, or never was", call);
    }
    return actor;
}

KeelResult keel_find_actor(KeelRuntime *runtime, const char *name, KeelId *actor)
{
    RETURN_IF_FAILED(call_check(runtime, __func__));
    if (!name || !actor) {
        return call_missing(__func__, name ? "actor" : "name");
    }
    const KeelActor *found = keel_world_find(world_in(runtime), name);
    *actor = found ? found->id : 0;
    return found ? KEEL_SUCCESS : call_fail(KEEL_ERROR_NOT_FOUND, "no actor is named '%s'", name);
}

KeelResult keel_list_actors(KeelRuntime *runtime, const char *tag, KeelId *actors, size_t capacity,
                            size_t *count)
{
    RETURN_IF_FAILED(call_check(runtime, __func__));
    if (!count || (!actors && capacity > 0)) {
        return call_missing(__func__, count ? "actors" : "count");
    }
    KeelFilter filter = {0};
    if (tag) {
        KeelError error;
        RETURN_IF_FAILED(call_result(keel_tag_check(tag, strlen(tag), &error), &error));
        filter = (KeelFilter){.wants_tag = true, .tag = keel_world_tag(world_in(runtime), tag)};
    }
    KeelActorIds ids = {0};
    bool is_whole = keel_world_gather(world_in(runtime), runtime->core->memory, filter, &ids);
    *count = is_whole ? ids.count : 0;
    for (size_t i = 0; i < *count && i < capacity; i++) {
        actors[i] = ids.items[i];
    }
    keel_array_free(&ids);
    return call_result(is_whole ? KEEL_OK : KEEL_NO_MEMORY, NULL);
}

KeelResult keel_get_actor_name(KeelRuntime *runtime, KeelId actor, const char **name)
{
    if (!name) {
        return call_missing(__func__, "name");
    }
    KeelResult result;
    const KeelActor *found = find(runtime, __func__, actor, &result);
    *name = found ? keel_actor_name(found) : NULL;
    return result;
}

KeelResult keel_get_actor_pose(KeelRuntime *runtime, KeelId actor, KeelPose *pose)
{
    if (!pose) {
        return call_missing(__func__, "pose");
    }
    KeelResult result;
    const KeelActor *found = find(runtime, __func__, actor, &result);
    if (found) {
        KeelTransform is = keel_actor_transform(world_in(runtime), found);
        *pose = (KeelPose){
            .position = {is.position.x, is.position.y, is.position.z},
            .rotation = {is.rotation.x, is.rotation.y, is.rotation.z},
            .scale = {is.scale.x, is.scale.y, is.scale.z},
        };
    }
    return result;
}

static KeelResult read_vector(const char *call, const double numbers[3], KeelVec3 *vector)
{
    *vector = (KeelVec3){numbers[0], numbers[1], numbers[2]};
    for (int i = 0; i < 3; i++) {
        if (!(fabs(numbers[i]) <= KEEL_COORDINATE_LIMIT)) {
            return call_fail(KEEL_ERROR_INVALID, "%s: each number must be within %g of 0, not %g",
                             call, KEEL_COORDINATE_LIMIT, numbers[i]);
        }
    }
    return KEEL_SUCCESS;
}

KeelResult keel_set_actor_pose(KeelRuntime *runtime, KeelId actor, const KeelPose *pose)
{
    if (!pose) {
        return call_missing(__func__, "pose");
    }
    KeelTransform transform;
    RETURN_IF_FAILED(read_vector(__func__, pose->position, &transform.position));
    RETURN_IF_FAILED(read_vector(__func__, pose->rotation, &transform.rotation));
    RETURN_IF_FAILED(read_vector(__func__, pose->scale, &transform.scale));
    KeelResult result;
    KeelActor *found = find(runtime, __func__, actor, &result);
    if (!found) {
        return result;
    }
    return call_result(keel_actor_set_transform(world_in(runtime), found, transform), NULL);
}

KeelResult keel_set_actor_position(KeelRuntime *runtime, KeelId actor, double x, double y, double z)
{
    KeelVec3 position;
    RETURN_IF_FAILED(read_vector(__func__, (const double[]){x, y, z}, &position));
    KeelResult result;
    KeelActor *found = find(runtime, __func__, actor, &result);
    if (found) {
        keel_actor_set_position(world_in(runtime), found, position);
    }
    return result;
}
