// A block of settings: a struct whose values come from layers.
#pragma once

#include "core/base/list.h"
#include "core/value/struct.h"

// Lowest first, above the declared default.
typedef enum KeelLayer {
    KEEL_LAYER_PROJECT,
    KEEL_LAYER_USER,
    KEEL_LAYER_OVERRIDE, // the command line's
    KEEL_LAYER_SERVER,   // a client's, while it is connected
    KEEL_LAYER_COUNT,
    KEEL_FILE_LAYER_COUNT = KEEL_LAYER_OVERRIDE,
} KeelLayer;

// What each layer says about one setting. The values are never written to, and so can be shared.
typedef struct KeelLayers {
    KeelValue values[KEEL_LAYER_COUNT];
    bool is_set[KEEL_LAYER_COUNT];
} KeelLayers;

typedef struct KeelBlock KeelBlock;

typedef struct KeelSetting {
    KeelBlock *block;
    const KeelField *field;
    char *key;             // folded
    KeelLayers layers;     // owned
    KeelLink written;      // from a write until it is committed
    bool is_edited;        // since its definition, other than by reading the layers
    uint64_t highest_step; // of undo, among those that it has been part of
} KeelSetting;

// All but the schema may be left out, and all is borrowed.
typedef struct KeelBlockDefinition {
    KeelSchema *schema; // its name is the block's id
    const char *page;
    const char *topic;
    bool is_personal;  // always saved to the user's file
    bool is_shared;    // a server's values hold on its clients
    const void *hooks; // for the struct's owner, whose context is the block
} KeelBlockDefinition;

struct KeelBlock {
    struct KeelSettings *settings;
    KeelMemory *memory;
    KeelLink link; // in the order of definition

    KeelSchema *schema;
    char *package;
    char *section; // the id, folded
    char *page;
    char *topic;
    bool is_personal;
    bool is_shared;

    KeelValue values; // the struct that scripts read and write
    KeelOwner owner;
    KeelSetting *items; // one for each field
    KeelMap items_by_key;
    KeelList *written; // where a write leaves its setting; NULL until the block is in use

    // The caller sets the first to let the id be defined again: see keel_settings_define.
    bool is_replaceable;
    KeelBlock *predecessor;
    KeelBlock *successor;
};

// A block that holds its defaults. Refuses names that a settings file could not tell apart.
KeelStatus keel_block_new(KeelMemory *memory, KeelBlockDefinition definition, KeelBlock **block,
                          KeelError *error);

// Harmless on NULL. Whatever still refers to the struct keeps it, as an ordinary one.
void keel_block_free(KeelBlock *block);

// "package:name", and the name alone.
const char *keel_block_id(const KeelBlock *block);
const char *keel_block_name(const KeelBlock *block);

// In any letter case. KEEL_NOT_FOUND suggests the nearest key.
KeelStatus keel_block_find(const KeelBlock *block, const char *key, KeelSetting **setting,
                           KeelError *error);

// The setting of the same key in `other`, or NULL, also if `other` is.
KeelSetting *keel_setting_counterpart(const KeelSetting *setting, const KeelBlock *other);

// The value of the highest layer that has one, else the default. Borrowed.
KeelValue keel_layers_value(const KeelLayers *layers, const KeelField *field);
KeelValue keel_setting_value(const KeelSetting *setting);

// Whether the value differs from the declared default.
bool keel_setting_is_changed(const KeelSetting *setting);

static inline size_t keel_setting_index(const KeelSetting *setting)
{
    return (size_t)(setting - setting->block->items);
}

// These two only copy: they neither retain nor release.
void keel_layers_put(KeelLayers *layers, KeelLayer layer, KeelValue value);
void keel_layers_clear(KeelLayers *layers, KeelLayer layer);

KeelLayers keel_layers_retain(KeelLayers layers);
void keel_layers_release(KeelLayers layers);
