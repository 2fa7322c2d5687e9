#include "core/net/actor_properties.h"

#include "core/base/hash.h"
#include "core/base/tags.h"
#include "core/collision/colliders.h"
#include "core/net/net_actor.h"
#include "core/net/net_ids.h"
#include "core/prefab/difference.h"
#include "core/prefab/groups.h"
#include "core/prefab/recipe.h"
#include "core/world/hierarchy.h"
#include "core/world/names.h"
#include "core/world/tagging.h"

// KEEL_PROPERTY_FLAGS has a bit for each of these, then one for `movement`, and then the dormancy.
static const KeelActorFlag FLAGS[] = {
    KEEL_ACTOR_HIDDEN,     KEEL_ACTOR_NO_COLLISION, KEEL_ACTOR_SOLID,
    KEEL_ACTOR_PERSISTENT, KEEL_ACTOR_UNSAVED,      KEEL_ACTOR_SWITCHED_OFF,
};

enum { MOVEMENT_BIT = KEEL_COUNT(FLAGS), DORMANCY_SHIFT };

static uint64_t flags_of(const KeelActor *actor)
{
    const KeelNetOptions *options = &keel_actor_net(actor)->options;
    uint64_t bits = (uint64_t)options->dormancy << DORMANCY_SHIFT;
    bits |= (uint64_t)options->is_moved_by_owner << MOVEMENT_BIT;
    for (size_t i = 0; i < KEEL_COUNT(FLAGS); i++) {
        bits |= (uint64_t)((actor->flags & FLAGS[i]) != 0) << i;
    }
    return bits;
}

static KeelValue active_of(const KeelActor *actor)
{
    return keel_actor_origin(actor) ? keel_actor_origin(actor)->active : (KeelValue){0};
}

static KeelActorId parent_of(const KeelActor *actor)
{
    return actor->extras->parent ? actor->extras->parent->id : 0;
}

static uint64_t add_text(uint64_t print, const char *text)
{
    return keel_hash_integer(print) + keel_hash_bytes(text, strlen(text));
}

static uint64_t print_list(KeelValue list)
{
    uint64_t print = list.type;
    KeelPair item;
    for (size_t cursor = 0; list.type != KEEL_NIL && keel_next_pair(list, &cursor, &item);) {
        print = add_text(print, keel_text_of(item.value));
    }
    return print;
}

static uint64_t print_tags(const KeelActor *actor)
{
    uint64_t print = 0;
    for (const KeelTagging *tagging = actor->tags; tagging; tagging = tagging->next) {
        print = add_text(print, tagging->tag->spelling);
    }
    return print;
}

static uint64_t print_shape(KeelShape shape)
{
    if (shape.kind == KEEL_SHAPE_NONE) {
        return 0;
    }
    return keel_hash_bytes(&shape.half, sizeof shape.half) + shape.kind;
}

void keel_properties_fingerprint(const KeelWorld *world, const KeelActor *actor,
                                 uint64_t prints[KEEL_PROPERTY_COUNT])
{
    const KeelOrigin *origin = keel_actor_origin(actor);
    const char *name = keel_actor_name(actor);
    prints[KEEL_PROPERTY_MAKER] = origin ? origin->maker : 0;
    prints[KEEL_PROPERTY_ACTIVE] = print_list(active_of(actor));
    prints[KEEL_PROPERTY_FLAGS] = flags_of(actor);
    prints[KEEL_PROPERTY_NAME] = name ? add_text(0, name) : 0;
    prints[KEEL_PROPERTY_TAGS] = print_tags(actor);
    prints[KEEL_PROPERTY_SHAPE] = print_shape(keel_actor_shape(world, actor));
    prints[KEEL_PROPERTY_PARENT] = parent_of(actor);
    prints[KEEL_PROPERTY_OWNER] = keel_actor_net(actor)->owner;
    prints[KEEL_PROPERTY_INSTIGATOR] = actor->extras->instigator;
}

// Takes the item, and makes the list if it is nil.
static KeelStatus append(const KeelWorld *world, KeelValue *list, KeelValue item)
{
    if (list->type == KEEL_NIL && keel_table_new(world->memory, list) != KEEL_OK) {
        keel_value_release(item);
        return KEEL_NO_MEMORY;
    }
    return keel_table_append(list->node, item, NULL);
}

static KeelStatus get_maker(const KeelWorld *world, const KeelActor *actor, KeelValue *value)
{
    KeelValue name = keel_part_name(world, actor);
    if (name.type == KEEL_NIL) {
        return KEEL_OK;
    }
    KeelStatus status = append(world, value, keel_reference(keel_actor_origin(actor)->maker));
    return status == KEEL_OK ? append(world, value, keel_value_retain(name)) : status;
}

static KeelStatus get_tags(const KeelWorld *world, const KeelActor *actor, KeelValue *value)
{
    KeelStatus status = KEEL_OK;
    for (const KeelTagging *each = actor->tags; status == KEEL_OK && each; each = each->next) {
        KeelValue tag;
        const char *text = each->tag->spelling;
        status = keel_string_new(world->memory, text, strlen(text), &tag);
        status = status == KEEL_OK ? append(world, value, tag) : status;
    }
    return status;
}

static KeelStatus get_trait(const KeelWorld *world, const KeelActor *actor, KeelTraitIndex trait,
                            KeelValue *value)
{
    KeelTraitValue present = {0};
    KeelStatus status = keel_trait_get(world, actor, trait, &present);
    if (status == KEEL_OK && !keel_trait_equal(present, keel_trait_default(trait)) &&
        !keel_trait_write(world->memory, trait, present, value)) {
        status = KEEL_NO_MEMORY;
    }
    keel_value_release(present.value);
    return status;
}

KeelStatus keel_property_get(const KeelWorld *world, const KeelActor *actor, KeelProperty property,
                             KeelValue *value)
{
    *value = (KeelValue){0};
    switch (property) {
    case KEEL_PROPERTY_MAKER:
        return get_maker(world, actor, value);
    case KEEL_PROPERTY_ACTIVE:
        *value = keel_value_retain(active_of(actor));
        return KEEL_OK;
    case KEEL_PROPERTY_FLAGS:
        *value = flags_of(actor) ? keel_integer((int64_t)flags_of(actor)) : *value;
        return KEEL_OK;
    case KEEL_PROPERTY_NAME:
        return get_trait(world, actor, KEEL_TRAIT_NAME, value);
    case KEEL_PROPERTY_TAGS:
        return get_tags(world, actor, value);
    case KEEL_PROPERTY_SHAPE:
        return get_trait(world, actor, KEEL_TRAIT_SHAPE, value);
    case KEEL_PROPERTY_PARENT:
        *value = keel_reference(parent_of(actor));
        return KEEL_OK;
    case KEEL_PROPERTY_OWNER:
        *value = keel_reference(keel_actor_net(actor)->owner);
        return KEEL_OK;
    default:
        *value = keel_reference(actor->extras->instigator);
        return KEEL_OK;
    }
}

static KeelActor *living_actor(const KeelWorld *world, KeelValue value)
{
    KeelActor *actor = value.type == KEEL_ACTOR ? keel_world_actor(world, value.reference) : NULL;
    return actor && !(actor->flags & KEEL_ACTOR_ENDING) ? actor : NULL;
}

// The maker was built without this part, whose place it has kept free.
static KeelStatus set_maker(KeelPrefabs *prefabs, KeelActor *actor, KeelValue value)
{
    if (value.type != KEEL_TABLE) {
        return value.type == KEEL_NIL ? KEEL_OK : KEEL_DAMAGED;
    }
    KeelValue name = keel_table_get(value.node, keel_integer(2));
    if (!keel_is_text(name)) {
        return KEEL_DAMAGED;
    }
    KeelActor *maker = living_actor(prefabs->world, keel_table_get(value.node, keel_integer(1)));
    KeelOrigin *origin = maker ? keel_actor_origin(maker) : NULL;
    KeelPart *part = keel_origin_part(origin, keel_text_of(name), name.string->size);
    if (!part || keel_part_actor(prefabs->world, part) || keel_actor_maker(prefabs->world, actor)) {
        return KEEL_OK;
    }
    KeelStatus status = keel_origin_adopt(prefabs, origin, actor);
    if (status != KEEL_OK) {
        return status;
    }
    part->actor = actor->id;
    return keel_groups_apply(prefabs, actor, NULL);
}

// Unlike a script's list, this may name a part that only the server has.
static KeelStatus set_active(KeelPrefabs *prefabs, KeelActor *actor, KeelValue value)
{
    if (value.type != KEEL_NIL && keel_recipe_check_key("active", value, NULL) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    KeelOrigin *origin = keel_actor_origin(actor);
    if (!origin || keel_value_equal(origin->active, value)) {
        return KEEL_OK;
    }
    keel_value_assign(&origin->active, value);
    return keel_groups_apply(prefabs, actor, NULL);
}

static KeelStatus set_flags(KeelWorld *world, KeelActor *actor, KeelValue value)
{
    uint64_t bits = value.type == KEEL_INTEGER ? (uint64_t)value.integer : 0;
    if ((value.type != KEEL_INTEGER && value.type != KEEL_NIL) ||
        bits >> DORMANCY_SHIFT >= KEEL_DORMANCY_COUNT) {
        return KEEL_DAMAGED;
    }
    for (size_t i = 0; i < KEEL_COUNT(FLAGS); i++) {
        keel_actor_set_flag(world, actor, FLAGS[i], bits >> i & 1);
    }
    KeelNetOptions options = keel_actor_net(actor)->options;
    options.is_moved_by_owner = bits >> MOVEMENT_BIT & 1;
    options.dormancy = (KeelDormancy)(bits >> DORMANCY_SHIFT);
    return keel_net_actor_configure(world, actor, &options);
}

static KeelStatus set_trait(KeelWorld *world, KeelActor *actor, KeelTraitIndex trait,
                            KeelValue value)
{
    KeelTraitValue read = keel_trait_default(trait);
    if (value.type != KEEL_NIL && keel_trait_read(trait, value, &read, NULL) != KEEL_OK) {
        return KEEL_DAMAGED;
    }
    return keel_trait_set(world, actor, trait, read);
}

static KeelStatus set_tags(KeelWorld *world, KeelActor *actor, KeelValue tags)
{
    KeelStatus status = tags.type == KEEL_NIL || tags.type == KEEL_TABLE ? KEEL_OK : KEEL_DAMAGED;
    keel_actor_clear_tags(world, actor);
    KeelPair item;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(tags, &cursor, &item);) {
        KeelValue tag = item.value;
        bool is_tag = keel_is_text(tag) &&
                      keel_tag_check(keel_text_of(tag), tag.string->size, NULL) == KEEL_OK;
        status = is_tag ? keel_actor_add_tag(world, actor, keel_text_of(tag)) : KEEL_DAMAGED;
    }
    return status;
}

static KeelStatus set_parent(KeelWorld *world, KeelActor *actor, KeelValue value)
{
    KeelActor *parent = living_actor(world, value);
    if (parent == keel_actor_parent(actor)) {
        return KEEL_OK;
    }
    if (actor->flags & KEEL_ACTOR_STATE) {
        return KEEL_DAMAGED;
    }
    keel_actor_detach(world, actor);
    KeelStatus status = parent ? keel_actor_attach(world, actor, parent, NULL) : KEEL_OK;
    return status == KEEL_OK || status == KEEL_NO_MEMORY ? status : KEEL_REFUSED;
}

// A reference to an actor that has not arrived is to nobody.
static KeelReference somebody(KeelValue value)
{
    bool is_somebody = keel_is_reference(value) && keel_reference_serial(value.reference) != 0;
    return is_somebody ? value.reference : 0;
}

static KeelStatus set_owner(KeelWorld *world, KeelActor *actor, KeelValue value)
{
    KeelNetActor *net = keel_actor_net(actor);
    KeelStatus status = keel_net_actor_set_owner(world, net, somebody(value), NULL);
    if (status == KEEL_OK || status == KEEL_NO_MEMORY) {
        return status;
    }
    status = keel_net_actor_set_owner(world, net, 0, NULL);
    return status == KEEL_OK ? KEEL_REFUSED : status;
}

KeelStatus keel_property_set(KeelPrefabs *prefabs, KeelActor *actor, KeelProperty property,
                             KeelValue value)
{
    KeelWorld *world = prefabs->world;
    switch (property) {
    case KEEL_PROPERTY_MAKER:
        return set_maker(prefabs, actor, value);
    case KEEL_PROPERTY_ACTIVE:
        return set_active(prefabs, actor, value);
    case KEEL_PROPERTY_FLAGS:
        return set_flags(world, actor, value);
    case KEEL_PROPERTY_NAME:
        return set_trait(world, actor, KEEL_TRAIT_NAME, value);
    case KEEL_PROPERTY_TAGS:
        return set_tags(world, actor, value);
    case KEEL_PROPERTY_SHAPE:
        return set_trait(world, actor, KEEL_TRAIT_SHAPE, value);
    case KEEL_PROPERTY_PARENT:
        return set_parent(world, actor, value);
    case KEEL_PROPERTY_OWNER:
        return set_owner(world, actor, value);
    default:
        return keel_actor_set_instigator(world, actor,
                                         value.type == KEEL_ACTOR ? somebody(value) : 0);
    }
}
