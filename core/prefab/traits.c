#include "core/prefab/traits.h"

#include "core/collision/colliders.h"
#include "core/prefab/net_trait.h"
#include "core/prefab/tables.h"
#include "core/value/describe.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"

#include <math.h>

typedef struct Trait Trait;

struct Trait {
    const char *key;
    KeelStatus (*read)(const Trait *, KeelValue given, KeelTraitValue *, KeelError *);
    KeelStatus (*get)(const Trait *, const KeelWorld *, const KeelActor *, KeelTraitValue *);
    KeelStatus (*set)(const Trait *, KeelWorld *, KeelActor *, KeelTraitValue);
    KeelTraitValue initial;

    const char *forms;  // of a vector, for messages; NULL for any other trait
    size_t member;      // of a KeelTransform
    KeelActorFlag flag; // set while a boolean differs from `initial`
};

static bool read_coordinate(KeelValue given, double *coordinate)
{
    if (!keel_is_number(given)) {
        return false;
    }
    *coordinate = given.type == KEEL_FLOAT ? given.number : (double)given.integer;
    return fabs(*coordinate) <= KEEL_COORDINATE_LIMIT;
}

// By position if there are no `names`. The first `needed` may not be left out.
static bool read_axes(KeelValue given, const char *const *names, size_t needed, KeelVec3 *vector)
{
    if (given.type != KEEL_TABLE) {
        return false;
    }
    KeelVec3 read = *vector;
    double *axes[] = {&read.x, &read.y, &read.z};
    size_t found = 0;
    for (size_t i = 0; i < KEEL_COUNT(axes); i++) {
        KeelValue axis = names ? keel_named(given, names[i])
                               : keel_table_get(given.node, keel_integer((int64_t)i + 1));
        if (axis.type == KEEL_NIL ? i < needed : !read_coordinate(axis, axes[i])) {
            return false;
        }
        found += axis.type != KEEL_NIL;
    }
    if (found != keel_table_count(given.node)) {
        return false;
    }
    *vector = read;
    return true;
}

static KeelStatus read_vector(const Trait *trait, KeelValue given, KeelTraitValue *value,
                              KeelError *error)
{
    static const char *const names[] = {"x", "y", "z"};
    if (read_axes(given, NULL, 2, &value->vector) || read_axes(given, names, 2, &value->vector)) {
        return KEEL_OK;
    }
    return keel_fail(error, KEEL_INVALID, "must be %s, with finite numbers of at most %g, got %s",
                     trait->forms, KEEL_COORDINATE_LIMIT, keel_value_brief(given).text);
}

static KeelStatus read_rotation(const Trait *trait, KeelValue given, KeelTraitValue *value,
                                KeelError *error)
{
    static const char *const names[] = {"yaw", "pitch", "roll"};
    bool is_read = read_coordinate(given, &value->vector.x) ||
                   read_axes(given, NULL, 1, &value->vector) ||
                   read_axes(given, names, 1, &value->vector) ||
                   (!keel_is_empty(given) && read_axes(given, names, 0, &value->vector));
    return is_read ? KEEL_OK : read_vector(trait, given, value, error);
}

static KeelStatus read_scale(const Trait *trait, KeelValue given, KeelTraitValue *value,
                             KeelError *error)
{
    double factor = 1;
    if (!read_coordinate(given, &factor)) {
        return read_vector(trait, given, value, error);
    }
    value->vector = (KeelVec3){factor, factor, factor};
    return KEEL_OK;
}

static KeelVec3 *member_of(const Trait *trait, KeelTransform *transform)
{
    return (KeelVec3 *)(void *)((char *)transform + trait->member);
}

static KeelStatus get_transform(const Trait *trait, const KeelWorld *world, const KeelActor *actor,
                                KeelTraitValue *value)
{
    KeelTransform local = keel_actor_local(world, actor);
    value->vector = *member_of(trait, &local);
    return KEEL_OK;
}

static KeelStatus set_transform(const Trait *trait, KeelWorld *world, KeelActor *actor,
                                KeelTraitValue value)
{
    if (trait->member == offsetof(KeelTransform, position) && !keel_actor_parent(actor)) {
        keel_actor_set_position(world, actor, value.vector); // which needs no extras
        return KEEL_OK;
    }
    KeelTransform local = keel_actor_local(world, actor);
    if (keel_trait_equal((KeelTraitValue){.vector = *member_of(trait, &local)}, value)) {
        return KEEL_OK;
    }
    *member_of(trait, &local) = value.vector;
    return keel_actor_set_local(world, actor, local);
}

static KeelStatus get_velocity(const Trait *trait, const KeelWorld *world, const KeelActor *actor,
                               KeelTraitValue *value)
{
    (void)trait;
    value->vector = keel_space_velocity(&world->space, keel_reference_slot(actor->id));
    return KEEL_OK;
}

static KeelStatus set_velocity(const Trait *trait, KeelWorld *world, KeelActor *actor,
                               KeelTraitValue value)
{
    (void)trait;
    uint32_t slot = keel_reference_slot(actor->id);
    return keel_space_set_velocity(&world->space, slot, value.vector) ? KEEL_OK : KEEL_NO_MEMORY;
}

static KeelStatus read_flag(const Trait *trait, KeelValue given, KeelTraitValue *value,
                            KeelError *error)
{
    (void)trait;
    value->value = given;
    if (given.type == KEEL_BOOLEAN) {
        return KEEL_OK;
    }
    return keel_fail(error, KEEL_INVALID, "must be true or false, got %s",
                     keel_value_brief(given).text);
}

static KeelStatus get_flag(const Trait *trait, const KeelWorld *world, const KeelActor *actor,
                           KeelTraitValue *value)
{
    (void)world;
    bool is_set = actor->flags & trait->flag;
    value->value = keel_boolean(is_set != trait->initial.value.boolean);
    return KEEL_OK;
}

static KeelStatus set_flag(const Trait *trait, KeelWorld *world, KeelActor *actor,
                           KeelTraitValue value)
{
    bool is_set = value.value.boolean != trait->initial.value.boolean;
    keel_actor_set_flag(world, actor, trait->flag, is_set);
    return KEEL_OK;
}

static KeelStatus read_name(const Trait *trait, KeelValue given, KeelTraitValue *value,
                            KeelError *error)
{
    value->value = given;
    if (keel_is_text(given) || keel_value_equal(given, trait->initial.value)) {
        return KEEL_OK;
    }
    return keel_fail(error, KEEL_INVALID, "must be a string without NULs, got %s",
                     keel_value_brief(given).text);
}

static KeelStatus get_name(const Trait *trait, const KeelWorld *world, const KeelActor *actor,
                           KeelTraitValue *value)
{
    const char *name = keel_actor_name(actor);
    *value = trait->initial;
    return name ? keel_string_new(world->memory, name, strlen(name), &value->value) : KEEL_OK;
}

static KeelStatus set_name(const Trait *trait, KeelWorld *world, KeelActor *actor,
                           KeelTraitValue value)
{
    (void)trait;
    bool has_name = value.value.type == KEEL_STRING;
    return keel_actor_set_name(world, actor, has_name ? keel_text_of(value.value) : NULL);
}

static KeelTraitValue value_of_shape(KeelShape shape)
{
    return (KeelTraitValue){{shape.half.x, shape.half.y, 0}, keel_integer(shape.kind)};
}

static KeelShape shape_of_value(KeelTraitValue value)
{
    return (KeelShape){(KeelShapeKind)value.value.integer, {value.vector.x, value.vector.y}};
}

static bool read_size(KeelValue given, double *size)
{
    return read_coordinate(given, size) && *size >= 0 && *size <= KEEL_SHAPE_SIZE_LIMIT;
}

static KeelStatus read_box(KeelValue box, KeelTraitValue *value, KeelError *error)
{
    KeelVec2 size = {0};
    if (box.type != KEEL_TABLE || keel_table_count(box.node) != 2 ||
        !read_size(keel_table_get(box.node, keel_integer(1)), &size.x) ||
        !read_size(keel_table_get(box.node, keel_integer(2)), &size.y)) {
        return keel_fail(error, KEEL_INVALID,
                         "must have a box of { width, height }, each from 0 to %g, got %s",
                         KEEL_SHAPE_SIZE_LIMIT, keel_value_brief(box).text);
    }
    *value = value_of_shape(keel_shape_box(size.x, size.y));
    return KEEL_OK;
}

static KeelStatus read_circle(KeelValue circle, KeelTraitValue *value, KeelError *error)
{
    double radius = 0;
    if (!read_size(circle, &radius)) {
        return keel_fail(error, KEEL_INVALID, "must have a radius from 0 to %g, got %s",
                         KEEL_SHAPE_SIZE_LIMIT, keel_value_brief(circle).text);
    }
    *value = value_of_shape(keel_shape_circle(radius));
    return KEEL_OK;
}

static KeelStatus read_shape(const Trait *trait, KeelValue given, KeelTraitValue *value,
                             KeelError *error)
{
    (void)trait;
    if (given.type == KEEL_BOOLEAN && !given.boolean) {
        return KEEL_OK;
    }
    bool has_one_key = given.type == KEEL_TABLE && keel_table_count(given.node) == 1;
    if (has_one_key && keel_named(given, "circle").type != KEEL_NIL) {
        return read_circle(keel_named(given, "circle"), value, error);
    }
    if (has_one_key && keel_named(given, "box").type != KEEL_NIL) {
        return read_box(keel_named(given, "box"), value, error);
    }
    return keel_fail(error, KEEL_INVALID,
                     "must be { circle = radius }, { box = { width, height } } or false, got %s",
                     keel_value_brief(given).text);
}

static KeelStatus get_shape(const Trait *trait, const KeelWorld *world, const KeelActor *actor,
                            KeelTraitValue *value)
{
    (void)trait;
    *value = value_of_shape(keel_actor_shape(world, actor));
    return KEEL_OK;
}

static KeelStatus set_shape(const Trait *trait, KeelWorld *world, KeelActor *actor,
                            KeelTraitValue value)
{
    (void)trait;
    return keel_actor_set_shape(world, actor, shape_of_value(value), NULL);
}

static KeelStatus set_solid(const Trait *trait, KeelWorld *world, KeelActor *actor,
                            KeelTraitValue value)
{
    (void)trait;
    (void)world;
    keel_actor_set_solid(actor, value.value.boolean);
    return KEEL_OK;
}

static KeelStatus read_net(const Trait *trait, KeelValue given, KeelTraitValue *value,
                           KeelError *error)
{
    (void)trait;
    return keel_net_trait_read(given, value, error);
}

static KeelStatus get_net(const Trait *trait, const KeelWorld *world, const KeelActor *actor,
                          KeelTraitValue *value)
{
    (void)trait;
    (void)world;
    *value = keel_net_trait_get(actor);
    return KEEL_OK;
}

static KeelStatus set_net(const Trait *trait, KeelWorld *world, KeelActor *actor,
                          KeelTraitValue value)
{
    (void)trait;
    return keel_net_trait_set(world, actor, value);
}

static bool write_numbers(KeelMemory *memory, const double *numbers, size_t count,
                          KeelValue *written)
{
    KeelValue list = {0};
    bool is_made = keel_table_new(memory, &list) == KEEL_OK;
    for (size_t i = 0; is_made && i < count; i++) {
        is_made = keel_table_append(list.node, keel_float(numbers[i]), NULL) == KEEL_OK;
    }
    if (!is_made) {
        keel_value_release(list);
        return false;
    }
    *written = list;
    return true;
}

static bool write_shape(KeelMemory *memory, KeelShape shape, KeelValue *written)
{
    if (shape.kind == KEEL_SHAPE_NONE) {
        *written = keel_boolean(false);
        return true;
    }
    bool is_box = shape.kind == KEEL_SHAPE_BOX;
    KeelValue size = keel_float(shape.half.x);
    if (is_box &&
        !write_numbers(memory, (double[]){2 * shape.half.x, 2 * shape.half.y}, 2, &size)) {
        return false;
    }
    KeelValue table = {0};
    if (keel_put_named(memory, &table, is_box ? "box" : "circle", size, NULL) != KEEL_OK) {
        keel_value_release(table);
        return false;
    }
    *written = table;
    return true;
}

#define XYZ "{ x, y, z } or { x = 1, y = 2 }"
#define BOOLEAN(is_true) .initial.value = {.type = KEEL_BOOLEAN, .boolean = (is_true)}
#define FLAG(bit, is_true) read_flag, get_flag, set_flag, BOOLEAN(is_true), .flag = (bit)
#define TRANSFORM(name) get_transform, set_transform, .member = offsetof(KeelTransform, name)

static const Trait traits[KEEL_TRAIT_COUNT] = {
    [KEEL_TRAIT_NAME] = {"name", read_name, get_name, set_name, BOOLEAN(false)},
    [KEEL_TRAIT_POSITION] = {"position", read_vector, TRANSFORM(position), .forms = XYZ},
    [KEEL_TRAIT_ROTATION] = {"rotation", read_rotation, TRANSFORM(rotation),
                             .forms = "a yaw, { yaw, pitch, roll } or { yaw = 1 }"},
    [KEEL_TRAIT_SCALE] = {"scale", read_scale, TRANSFORM(scale), .forms = "a number, " XYZ,
                          .initial.vector = {1, 1, 1}},
    [KEEL_TRAIT_VELOCITY] = {"velocity", read_vector, get_velocity, set_velocity, .forms = XYZ},
    [KEEL_TRAIT_HIDDEN] = {"hidden", FLAG(KEEL_ACTOR_HIDDEN, false)},
    [KEEL_TRAIT_COLLISION] = {"collision", FLAG(KEEL_ACTOR_NO_COLLISION, true)},
    [KEEL_TRAIT_SHAPE] = {"shape", read_shape, get_shape, set_shape,
                          .initial.value = {.type = KEEL_INTEGER, .integer = KEEL_SHAPE_NONE}},
    [KEEL_TRAIT_SOLID] = {"solid", read_flag, get_flag, set_solid, BOOLEAN(false),
                          .flag = KEEL_ACTOR_SOLID},
    [KEEL_TRAIT_PERSISTENT] = {"persistent", FLAG(KEEL_ACTOR_PERSISTENT, false)},
    [KEEL_TRAIT_SAVE] = {"save", FLAG(KEEL_ACTOR_UNSAVED, true)},
    [KEEL_TRAIT_NET] = {"net", read_net, get_net, set_net, BOOLEAN(false)},
};

const char *keel_trait_key(KeelTraitIndex trait)
{
    return traits[trait].key;
}

KeelTraitIndex keel_trait_find(const char *key)
{
    KeelTraitIndex trait = 0;
    while (trait < KEEL_TRAIT_COUNT && strcmp(traits[trait].key, key) != 0) {
        trait++;
    }
    return trait;
}

KeelTraitValue keel_trait_default(KeelTraitIndex trait)
{
    return traits[trait].initial;
}

KeelStatus keel_trait_read(KeelTraitIndex trait, KeelValue given, KeelTraitValue *value,
                           KeelError *error)
{
    *value = traits[trait].initial;
    return traits[trait].read(&traits[trait], given, value, error);
}

KeelStatus keel_trait_amend(KeelTraitIndex trait, KeelValue given, KeelTraitValue *value,
                            KeelError *error)
{
    return trait == KEEL_TRAIT_NET ? keel_net_trait_read(given, value, error)
                                   : keel_trait_read(trait, given, value, error);
}

bool keel_trait_write(KeelMemory *memory, KeelTraitIndex trait, KeelTraitValue value,
                      KeelValue *written)
{
    if (trait == KEEL_TRAIT_SHAPE) {
        return write_shape(memory, shape_of_value(value), written);
    }
    if (trait == KEEL_TRAIT_NET) {
        return keel_net_trait_write(memory, value, written);
    }
    if (!traits[trait].forms) {
        *written = keel_value_retain(value.value);
        return true;
    }
    KeelVec3 vector = value.vector;
    return write_numbers(memory, (double[]){vector.x, vector.y, vector.z}, 3, written);
}

bool keel_trait_equal(KeelTraitValue a, KeelTraitValue b)
{
    return a.vector.x == b.vector.x && a.vector.y == b.vector.y && a.vector.z == b.vector.z &&
           keel_value_equal(a.value, b.value);
}

KeelStatus keel_trait_get(const KeelWorld *world, const KeelActor *actor, KeelTraitIndex trait,
                          KeelTraitValue *value)
{
    *value = (KeelTraitValue){0};
    return traits[trait].get(&traits[trait], world, actor, value);
}

KeelStatus keel_trait_set(KeelWorld *world, KeelActor *actor, KeelTraitIndex trait,
                          KeelTraitValue value)
{
    return traits[trait].set(&traits[trait], world, actor, value);
}
