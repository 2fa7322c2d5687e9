#include "core/settings/block.h"

#include "core/base/ini.h"
#include "core/base/text.h"

// What would end a section or a key in a file, or the name in PACKAGE:BLOCK.KEY=VALUE.
static const char BANNED_IN_NAMES[] = "[]:=";
static const char BANNED_IN_KEYS[] = "[]:=.;#/\"'";

static KeelStatus check_name(const char *what, const char *name, const char *banned,
                             KeelError *error)
{
    bool is_plain = keel_text_is_utf8(name, strlen(name)) && name[strspn(name, " ")] != '\0';
    for (const char *at = name; is_plain && *at; at++) {
        is_plain = (unsigned char)*at >= ' ' && !strchr(banned, *at);
    }
    if (!is_plain) {
        return keel_fail(error, KEEL_INVALID,
                         "'%s' cannot be %s: use one line of text without any of %s", name, what,
                         banned);
    }
    return KEEL_OK;
}

// NULL when out of memory.
static char *copy_folded(KeelMemory *memory, const char *name)
{
    KeelBuffer folded = {.memory = memory};
    keel_ini_fold(&folded, name);
    char *copy = folded.failed ? NULL : keel_copy_text(memory, keel_buffer_text(&folded));
    keel_buffer_free(&folded);
    return copy;
}

static KeelStatus add_setting(KeelBlock *block, size_t index, KeelError *error)
{
    const KeelField *field = &block->schema->fields[index];
    const char *name = keel_field_name(field);
    KeelStatus status = check_name("the key of a setting", name, BANNED_IN_KEYS, error);
    if (status != KEEL_OK) {
        return status;
    }
    KeelSetting *setting = &block->items[index];
    *setting = (KeelSetting){block, field, .key = copy_folded(block->memory, name)};
    if (!setting->key) {
        return keel_fail_memory(error);
    }
    size_t size = strlen(setting->key);
    const KeelSetting *twin = keel_map_get(&block->items_by_key, setting->key, size);
    if (twin) {
        return keel_fail(error, KEEL_INVALID,
                         "'%s' and '%s' are one key in a settings file; rename one",
                         keel_field_name(twin->field), name);
    }
    bool added = keel_map_put(block->memory, &block->items_by_key, setting->key, size, setting);
    return added ? KEEL_OK : keel_fail_memory(error);
}

static void note_write(void *context, size_t field)
{
    KeelBlock *block = context;
    if (block->written) {
        keel_list_append(block->written, &block->items[field].written);
    }
}

static KeelStatus fill(KeelBlock *block, KeelBlockDefinition definition, KeelError *error)
{
    KeelMemory *memory = block->memory;
    const char *id = keel_block_id(block);
    size_t count = block->schema->field_count;
    block->package = keel_copy_bytes(memory, id, strcspn(id, ":"));
    block->section = copy_folded(memory, id);
    block->page = definition.page ? keel_copy_text(memory, definition.page) : NULL;
    block->topic = definition.topic ? keel_copy_text(memory, definition.topic) : NULL;
    block->items = keel_allocate(memory, count * sizeof *block->items);
    if (!block->package || !block->section || (definition.page && !block->page) ||
        (definition.topic && !block->topic) || !block->items ||
        keel_struct_new(memory, block->schema, &block->values) != KEEL_OK) {
        return keel_fail_memory(error);
    }
    block->is_personal = definition.is_personal;
    block->is_shared = definition.is_shared;
    block->owner = (KeelOwner){
        .context = block, .written = note_write, .outlasts_world = true, .hooks = definition.hooks};
    keel_node_set_owner(block->values.node, &block->owner);

    KeelStatus status =
        check_name("the name of a block", keel_block_name(block), BANNED_IN_NAMES, error);
    for (size_t i = 0; status == KEEL_OK && i < count; i++) {
        status = add_setting(block, i, error);
    }
    return status;
}

KeelStatus keel_block_new(KeelMemory *memory, KeelBlockDefinition definition, KeelBlock **block,
                          KeelError *error)
{
    KeelBlock *made = keel_allocate(memory, sizeof *made);
    if (!made) {
        return keel_fail_memory(error);
    }
    made->memory = memory;
    made->schema = keel_schema_retain(definition.schema);
    KeelStatus status = fill(made, definition, error);
    if (status == KEEL_OK) {
        *block = made;
    } else {
        keel_block_free(made);
    }
    return status;
}

void keel_block_free(KeelBlock *block)
{
    if (!block) {
        return;
    }
    for (size_t i = 0; block->items && i < block->schema->field_count; i++) {
        keel_list_remove(&block->items[i].written);
        keel_layers_release(block->items[i].layers);
        keel_free(block->items[i].key);
    }
    if (block->values.type == KEEL_STRUCT) {
        keel_node_set_owner(block->values.node, NULL);
    }
    keel_value_release(block->values);
    keel_map_free(&block->items_by_key);
    keel_free(block->items);
    keel_free(block->topic);
    keel_free(block->page);
    keel_free(block->section);
    keel_free(block->package);
    keel_schema_release(block->schema);
    keel_free(block);
}

const char *keel_block_id(const KeelBlock *block)
{
    return keel_schema_name(block->schema);
}

const char *keel_block_name(const KeelBlock *block)
{
    return keel_block_id(block) + strlen(block->package) + 1;
}

KeelStatus keel_block_find(const KeelBlock *block, const char *key, KeelSetting **setting,
                           KeelError *error)
{
    char *folded = copy_folded(block->memory, key);
    if (!folded) {
        return keel_fail_memory(error);
    }
    *setting = keel_map_get(&block->items_by_key, folded, strlen(folded));
    keel_free(folded);
    if (*setting) {
        return KEEL_OK;
    }
    KeelNearest nearest = {.wanted = key};
    for (size_t i = 0; i < block->schema->field_count; i++) {
        keel_nearest_offer(&nearest, keel_field_name(block->items[i].field));
    }
    return keel_fail(error, KEEL_NOT_FOUND, "%s has no setting '%s'%s", keel_block_id(block), key,
                     keel_nearest_hint(&nearest));
}

KeelSetting *keel_setting_counterpart(const KeelSetting *setting, const KeelBlock *other)
{
    return other ? keel_map_get(&other->items_by_key, setting->key, strlen(setting->key)) : NULL;
}

KeelValue keel_layers_value(const KeelLayers *layers, const KeelField *field)
{
    for (size_t above = KEEL_LAYER_COUNT; above > 0; above--) {
        if (layers->is_set[above - 1]) {
            return layers->values[above - 1];
        }
    }
    return field->initial;
}

KeelValue keel_setting_value(const KeelSetting *setting)
{
    return keel_layers_value(&setting->layers, setting->field);
}

bool keel_setting_is_changed(const KeelSetting *setting)
{
    return !keel_value_equal(keel_setting_value(setting), setting->field->initial);
}

void keel_layers_put(KeelLayers *layers, KeelLayer layer, KeelValue value)
{
    layers->values[layer] = value;
    layers->is_set[layer] = true;
}

void keel_layers_clear(KeelLayers *layers, KeelLayer layer)
{
    layers->values[layer] = (KeelValue){0};
    layers->is_set[layer] = false;
}

KeelLayers keel_layers_retain(KeelLayers layers)
{
    for (size_t i = 0; i < KEEL_LAYER_COUNT; i++) {
        keel_value_retain(layers.values[i]);
    }
    return layers;
}

void keel_layers_release(KeelLayers layers)
{
    for (size_t i = 0; i < KEEL_LAYER_COUNT; i++) {
        keel_value_release(layers.values[i]);
    }
}
