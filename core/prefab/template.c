#include "core/prefab/template.h"

#include "core/base/text.h"
#include "core/prefab/tables.h"
#include "core/value/struct.h"

KeelTemplate *keel_template_new(KeelMemory *memory)
{
    KeelTemplate *template = keel_allocate(memory, sizeof *template);
    if (!template) {
        return NULL;
    }
    *template = (KeelTemplate){.references = 1, .actor_count = 1, .height = 1};
    for (KeelTraitIndex trait = 0; trait < KEEL_TRAIT_COUNT; trait++) {
        template->traits[trait] = keel_trait_default(trait);
    }
    return template;
}

KeelTemplate *keel_template_retain(KeelTemplate *template)
{
    if (template) {
        template->references++;
    }
    return template;
}

static void free_values(KeelValues *values)
{
    for (size_t i = 0; i < values->count; i++) {
        keel_value_release(values->items[i]);
    }
    keel_array_free(values);
}

void keel_template_release(KeelTemplate *template)
{
    if (!template || --template->references > 0) {
        return;
    }
    for (KeelTraitIndex trait = 0; trait < KEEL_TRAIT_COUNT; trait++) {
        keel_value_release(template->traits[trait].value);
    }
    for (size_t i = 0; i < template->components.count; i++) {
        keel_value_release(template->components.items[i].data);
    }
    for (size_t i = 0; i < template->children.count; i++) {
        keel_value_release(template->children.items[i].name);
        keel_template_release(template->children.items[i].template);
    }
    keel_array_free(&template->components);
    keel_array_free(&template->children);
    free_values(&template->tags);
    free_values(&template->groups);
    keel_value_release(template->prefab);
    keel_value_release(template->active);
    keel_value_release(template->flaw);
    keel_free(template);
}

static void share_values(KeelValues *to, const KeelValues *from)
{
    for (; to->count < from->count; to->count++) {
        to->items[to->count] = keel_value_retain(from->items[to->count]);
    }
}

// There is room in all of the copy's arrays.
static void share_contents(KeelTemplate *copy, const KeelTemplate *original)
{
    for (KeelTraitIndex trait = 0; trait < KEEL_TRAIT_COUNT; trait++) {
        copy->traits[trait] = original->traits[trait];
        keel_value_retain(copy->traits[trait].value);
    }
    for (size_t i = 0; i < original->components.count; i++) {
        KeelValue data = keel_value_retain(original->components.items[i].data);
        copy->components.items[copy->components.count++] = (KeelTemplateComponent){data, true};
    }
    for (size_t i = 0; i < original->children.count; i++) {
        KeelTemplateChild child = original->children.items[i];
        keel_value_retain(child.name);
        keel_template_retain(child.template);
        copy->children.items[copy->children.count++] = child;
    }
    share_values(&copy->tags, &original->tags);
    share_values(&copy->groups, &original->groups);
    copy->prefab = keel_value_retain(original->prefab);
    copy->active = keel_value_retain(original->active);
    copy->flaw = keel_value_retain(original->flaw);
    copy->lacks_default_groups = original->lacks_default_groups;
    copy->actor_count = original->actor_count;
    copy->height = original->height;
    copy->is_patched = original->is_patched;
}

bool keel_template_unshare(KeelMemory *memory, KeelTemplate **template)
{
    KeelTemplate *original = *template;
    if (original->references == 1) {
        return true;
    }
    KeelTemplate *copy = keel_template_new(memory);
    if (!copy || !keel_array_reserve(memory, &copy->tags, original->tags.count) ||
        !keel_array_reserve(memory, &copy->groups, original->groups.count) ||
        !keel_array_reserve(memory, &copy->components, original->components.count) ||
        !keel_array_reserve(memory, &copy->children, original->children.count)) {
        keel_template_release(copy);
        return false;
    }
    share_contents(copy, original);
    original->references--;
    *template = copy;
    return true;
}

// Stricter than keel_value_equal: 1 is not 1.0, and a struct is not one of a newer schema.
static bool is_same_value(KeelValue a, KeelValue b)
{
    if (a.type != b.type || !keel_is_node(a)) {
        return a.type == b.type && keel_value_equal(a, b);
    }
    if (a.node == b.node) {
        return true;
    }
    if (a.type == KEEL_STRUCT && keel_struct_schema(a.node) != keel_struct_schema(b.node)) {
        return false;
    }
    KeelPair pairs[2];
    size_t cursors[2] = {0};
    while (keel_node_next(a.node, &cursors[0], &pairs[0])) {
        if (!keel_node_next(b.node, &cursors[1], &pairs[1]) ||
            !is_same_value(pairs[0].key, pairs[1].key) ||
            !is_same_value(pairs[0].value, pairs[1].value)) {
            return false;
        }
    }
    return !keel_node_next(b.node, &cursors[1], &pairs[1]);
}

static bool are_same_values(const KeelValues *a, const KeelValues *b)
{
    bool is_same = a->count == b->count;
    for (size_t i = 0; is_same && i < a->count; i++) {
        is_same = is_same_value(a->items[i], b->items[i]);
    }
    return is_same;
}

bool keel_template_equal(const KeelTemplate *a, const KeelTemplate *b)
{
    if (a == b) {
        return true;
    }
    bool is_same = a->components.count == b->components.count &&
                   a->children.count == b->children.count && a->is_patched == b->is_patched &&
                   a->lacks_default_groups == b->lacks_default_groups &&
                   is_same_value(a->prefab, b->prefab) && is_same_value(a->active, b->active) &&
                   is_same_value(a->flaw, b->flaw) && are_same_values(&a->tags, &b->tags) &&
                   are_same_values(&a->groups, &b->groups);
    for (KeelTraitIndex trait = 0; is_same && trait < KEEL_TRAIT_COUNT; trait++) {
        is_same = keel_trait_equal(a->traits[trait], b->traits[trait]);
    }
    for (size_t i = 0; is_same && i < a->components.count; i++) {
        is_same = is_same_value(a->components.items[i].data, b->components.items[i].data);
    }
    for (size_t i = 0; is_same && i < a->children.count; i++) {
        is_same = is_same_value(a->children.items[i].name, b->children.items[i].name) &&
                  keel_template_equal(a->children.items[i].template, b->children.items[i].template);
    }
    return is_same;
}

bool keel_template_has_tag(const KeelTemplate *template, const char *tag)
{
    for (size_t i = 0; template && i < template->tags.count; i++) {
        if (keel_text_equal_ignoring_case(keel_text_of(template->tags.items[i]), tag)) {
            return true;
        }
    }
    return false;
}

const char *keel_template_type(const KeelTemplateComponent *component)
{
    return keel_schema_name(keel_struct_schema(component->data.node));
}

KeelTemplateComponent *keel_template_component(const KeelTemplate *template, const char *type)
{
    for (size_t i = 0; template && i < template->components.count; i++) {
        if (strcmp(keel_template_type(&template->components.items[i]), type) == 0) {
            return &template->components.items[i];
        }
    }
    return NULL;
}

KeelTemplateChild *keel_template_child(const KeelTemplate *template, const char *name, size_t size)
{
    size_t position = 0;
    bool is_found =
        template && keel_search_names(template->children.items, template->children.count,
                                      sizeof(KeelTemplateChild), name, size, &position);
    return is_found ? &template->children.items[position] : NULL;
}

bool keel_search_names(const void *items, size_t count, size_t stride, const char *name,
                       size_t size, size_t *position)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        const void *item = (const char *)items + middle * stride;
        const KeelString *other = ((const KeelValue *)item)->string;
        int order = memcmp(name, other->bytes, size < other->size ? size : other->size);
        if (order == 0 && size == other->size) {
            *position = middle;
            return true;
        }
        if (order < 0 || (order == 0 && size < other->size)) {
            count = middle;
        } else {
            low = middle + 1;
        }
    }
    *position = low;
    return false;
}

KeelTraitValue keel_template_trait(const KeelTemplate *template, KeelTraitIndex trait)
{
    return template ? template->traits[trait] : keel_trait_default(trait);
}
