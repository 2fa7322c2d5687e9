// One recipe laid over a template: its properties, components, children and overrides.
#include "core/base/text.h"
#include "core/prefab/recipe.h"
#include "core/prefab/resolver.h"
#include "core/value/patch.h"
#include "core/value/struct.h"

static KeelStatus blame(const KeelResolver *resolver, KeelStatus status, KeelValue key)
{
    if (status != KEEL_OK && status != KEEL_NO_MEMORY && !*resolver->is_explained) {
        keel_error_set(resolver->error, "'%s': %s", keel_text_of(key), resolver->error->message);
    }
    return status;
}

// What has no target is left out, so that living instances can follow the rest. It is a flaw in a
// definition, unless a patch may be the cause: a mod must not keep a game from spawning.
static KeelStatus leave_out(const KeelResolver *resolver, KeelTemplate *template,
                            bool may_be_patched)
{
    const KeelPrefabSource *source = resolver->source;
    const char *name = keel_text_of(resolver->prefab->name);
    KeelError *error = resolver->error;
    if (source != resolver->prefab->definition) {
        keel_prefabs_report(resolver->prefabs, source, false,
                            "part of a patch of %s is left out: %s", name, error->message);
        return KEEL_OK;
    }
    keel_error_set(error, "in the prefab %s: %s", name, error->message);
    if (may_be_patched) {
        keel_prefabs_report(resolver->prefabs, source, false, "%s", error->message);
        return KEEL_OK;
    }
    if (template->flaw.type != KEEL_NIL) {
        return KEEL_OK;
    }
    const char *text = error->message;
    return keel_string_new(resolver->memory, text, strlen(text), &template->flaw);
}

static KeelStatus push_value(KeelMemory *memory, KeelValues *values, KeelValue value)
{
    if (!keel_array_push(memory, values, value)) {
        return KEEL_NO_MEMORY;
    }
    keel_value_retain(value);
    return KEEL_OK;
}

static void set_trait(KeelTemplate *template, KeelTraitIndex trait, KeelValue given)
{
    KeelTraitValue value = template->traits[trait];
    if (given.type != KEEL_NIL && keel_trait_amend(trait, given, &value, NULL) == KEEL_OK) {
        template->traits[trait].vector = value.vector;
        keel_value_assign(&template->traits[trait].value, value.value);
    }
}

static KeelStatus lay_properties(const KeelResolver *resolver, KeelTemplate *template,
                                 KeelValue recipe)
{
    for (KeelTraitIndex trait = 0; trait < KEEL_TRAIT_COUNT; trait++) {
        set_trait(template, trait, keel_named(recipe, keel_trait_key(trait)));
    }
    KeelValue active = keel_named(recipe, "active");
    if (active.type != KEEL_NIL) {
        keel_value_assign(&template->active, active);
    }
    KeelValue default_groups = keel_named(recipe, "default_groups");
    if (default_groups.type != KEEL_NIL) {
        template->lacks_default_groups = !default_groups.boolean;
    }
    KeelValue groups = keel_named(recipe, "groups");
    KeelStatus status =
        keel_is_empty(groups) ? KEEL_OK : push_value(resolver->memory, &template->groups, groups);
    KeelValue tags = keel_named(recipe, "tags");
    KeelPair tag;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(tags, &cursor, &tag);) {
        if (!keel_template_has_tag(template, keel_text_of(tag.value))) {
            status = push_value(resolver->memory, &template->tags, tag.value);
        }
    }
    return status;
}

static KeelStatus unshare_data(KeelMemory *memory, KeelTemplateComponent *component)
{
    KeelValue copy;
    if (component->is_shared) {
        if (keel_value_copy(memory, component->data, &copy) != KEEL_OK) {
            return KEEL_NO_MEMORY;
        }
        keel_value_release(component->data);
        *component = (KeelTemplateComponent){.data = copy};
    }
    return KEEL_OK;
}

static KeelStatus lay_component(const KeelResolver *resolver, KeelTemplate *template,
                                KeelPair given)
{
    KeelComponentType *type = NULL;
    if (keel_component_type_find(resolver->prefabs->world, resolver->source->package,
                                 keel_text_of(given.key), &type, resolver->error) != KEEL_OK) {
        return leave_out(resolver, template, false);
    }
    KeelTemplateComponent *component =
        keel_template_component(template, keel_schema_name(type->schema));
    if (!component) {
        KeelTemplateComponent added = {0};
        if (keel_struct_new(resolver->memory, type->schema, &added.data) != KEEL_OK ||
            !keel_array_push(resolver->memory, &template->components, added)) {
            keel_value_release(added.data);
            return KEEL_NO_MEMORY;
        }
        component = &template->components.items[template->components.count - 1];
    }
    KeelStatus status = unshare_data(resolver->memory, component);
    if (status == KEEL_OK) {
        status = keel_fields_write(component->data.node, given.value, resolver->error);
    }
    return status;
}

// Adds the child, or replaces the one of that name.
static KeelStatus start_child(const KeelResolver *resolver, KeelTemplate *template, KeelPair given)
{
    KeelTemplate *made = NULL;
    KeelStatus status = keel_resolver_start(resolver, keel_named(given.value, "prefab"), &made);
    if (status != KEEL_OK) {
        return status;
    }
    size_t count = template->children.count;
    if (!keel_template_unshare(resolver->memory, &made) ||
        !keel_array_reserve(resolver->memory, &template->children, count + 1)) {
        keel_template_release(made);
        return KEEL_NO_MEMORY;
    }
    set_trait(made, KEEL_TRAIT_NAME, given.key);
    KeelTemplateChild *children = template->children.items;
    size_t position = 0;
    if (keel_search_names(children, count, sizeof *children, keel_text_of(given.key),
                          given.key.string->size, &position)) {
        keel_template_release(children[position].template);
    } else {
        memmove(children + position + 1, children + position,
                (count - position) * sizeof *children);
        children[position].name = keel_value_retain(given.key);
        template->children.count++;
    }
    children[position].template = made;
    return KEEL_OK;
}

static KeelStatus lay_child(KeelResolver *resolver, KeelTemplate *template, KeelPair given)
{
    const KeelString *name = given.key.string;
    KeelStatus status = KEEL_OK;
    if (keel_named(given.value, "prefab").type != KEEL_NIL ||
        !keel_template_child(template, name->bytes, name->size)) {
        status = start_child(resolver, template, given);
    }
    if (status == KEEL_OK) {
        KeelTemplateChild *child = keel_template_child(template, name->bytes, name->size);
        resolver->depth++;
        status = keel_resolver_lay(resolver, &child->template, given.value);
        resolver->depth--;
    }
    return status;
}

// Moves `template` down to a child that may be changed.
static KeelStatus enter_child(const KeelResolver *resolver, KeelTemplate **template,
                              const char *name, size_t size)
{
    KeelTemplateChild *child = keel_template_child(*template, name, size);
    if (child) {
        bool is_unshared = keel_template_unshare(resolver->memory, &child->template);
        *template = child->template;
        return is_unshared ? KEEL_OK : KEEL_NO_MEMORY;
    }
    KeelError wanted;
    keel_error_set(&wanted, "%.*s", (int)size, name);
    KeelNearest nearest = {.wanted = wanted.message};
    for (size_t i = 0; i < (*template)->children.count; i++) {
        keel_nearest_offer(&nearest, keel_text_of((*template)->children.items[i].name));
    }
    return keel_fail(resolver->error, KEEL_NOT_FOUND, "there is no child '%s'%s", nearest.wanted,
                     keel_nearest_hint(&nearest));
}

// As `actor:get` does: of exactly that type, else of a derived one.
static KeelStatus find_component(const KeelTemplate *template, const char *type,
                                 KeelTemplateComponent **found, KeelError *error)
{
    KeelNearest nearest = {.wanted = type};
    *found = keel_template_component(template, type);
    for (size_t i = 0; !*found && i < template->components.count; i++) {
        KeelTemplateComponent *component = &template->components.items[i];
        keel_nearest_offer(&nearest, keel_template_type(component));
        if (keel_schema_is_a(keel_struct_schema(component->data.node), type)) {
            *found = component;
        }
    }
    if (!*found) {
        return keel_fail(error, KEEL_NOT_FOUND, "there is no component %s%s", type,
                         keel_nearest_hint(&nearest));
    }
    return KEEL_OK;
}

static KeelStatus write_at_path(const KeelResolver *resolver, KeelTemplate *template,
                                KeelPair given, bool is_append)
{
    const char *text = keel_text_of(given.key);
    KeelOverridePath path;
    keel_override_path_split(resolver->source->package, text, &path);
    KeelStatus status = KEEL_OK;
    for (size_t start = 0; status == KEEL_OK && start < path.actor_size;) {
        size_t size = strcspn(text + start, "/");
        status = enter_child(resolver, &template, text + start, size);
        start += size + 1;
    }
    KeelTemplateComponent *component = NULL;
    if (status == KEEL_OK) {
        status = find_component(template, path.type.text, &component, resolver->error);
    }
    if (status == KEEL_OK) {
        status = unshare_data(resolver->memory, component);
    }
    if (status != KEEL_OK) {
        return status;
    }
    KeelNode *data = component->data.node;
    return is_append ? keel_patch_append(data, path.field, given.value, resolver->error)
                     : keel_patch_set(data, NULL, path.field, given.value, resolver->error);
}

static KeelStatus lay_paths(const KeelResolver *resolver, KeelTemplate *template, KeelValue paths,
                            bool is_append)
{
    KeelStatus status = KEEL_OK;
    KeelPair pair;
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(paths, &cursor, &pair);) {
        status = blame(resolver, write_at_path(resolver, template, pair, is_append), pair.key);
        if (status != KEEL_OK && status != KEEL_NO_MEMORY) {
            status = leave_out(resolver, template, template->is_patched);
        }
    }
    return status;
}

static void sum_up_children(KeelTemplate *template)
{
    template->actor_count = 1;
    template->height = 1;
    for (size_t i = 0; i < template->children.count; i++) {
        const KeelTemplate *child = template->children.items[i].template;
        template->actor_count += child->actor_count;
        template->height = child->height < template->height ? template->height : child->height + 1;
        template->is_patched |= child->is_patched;
        if (template->flaw.type == KEEL_NIL) {
            template->flaw = keel_value_retain(child->flaw);
        }
    }
}

KeelStatus keel_resolver_lay(KeelResolver *resolver, KeelTemplate **place, KeelValue recipe)
{
    if (!keel_template_unshare(resolver->memory, place)) {
        return KEEL_NO_MEMORY;
    }
    KeelTemplate *template = *place;
    KeelStatus status = lay_properties(resolver, template, recipe);
    KeelPair pair;
    KeelValue components = keel_named(recipe, "components");
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(components, &cursor, &pair);) {
        status = blame(resolver, lay_component(resolver, template, pair), pair.key);
    }
    KeelValue children = keel_named(recipe, "children");
    for (size_t cursor = 0; status == KEEL_OK && keel_next_pair(children, &cursor, &pair);) {
        status = blame(resolver, lay_child(resolver, template, pair), pair.key);
    }
    sum_up_children(template);
    if (status == KEEL_OK) {
        status = lay_paths(resolver, template, keel_named(recipe, "overrides"), false);
    }
    if (status == KEEL_OK) {
        status = lay_paths(resolver, template, keel_named(recipe, "append"), true);
    }
    return status;
}
