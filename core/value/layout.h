// How nodes are stored. For this folder only.
#pragma once

#include "core/base/array.h"
#include "core/base/handle.h"
#include "core/value/node.h"
#include "core/value/schema.h"

typedef struct KeelSlot {
    KeelValue value;
    uint64_t stamp : 62; // a root struct's field: its version; a list's item: its selector, or 0
    uint64_t is_overridden : 1;
    uint64_t is_added : 1; // a write made the key, so removing it again leaves no override
} KeelSlot;

#define KEEL_STAMP_MASK ((UINT64_C(1) << 62) - 1)

// A cleared entry keeps its key, so that a walk can go on from it, and stays for as long as it is
// marked, to say that the key was removed. One whose key is nil is dead.
typedef struct KeelEntry {
    KeelValue key;
    KeelSlot slot;
} KeelEntry;

// The keys of a table outside its list, oldest first. Zeroed is empty.
typedef struct KeelEntries {
    KeelEntry *items;
    uint32_t *index; // by hash, each an item's position + 1; NULL while there are few
    uint32_t index_mask;
    uint32_t capacity;
    uint32_t count;
    uint32_t live; // those that are neither cleared nor dead
} KeelEntries;

struct KeelNode {
    size_t references;
    KeelNode *parent; // NULL while it is in none
    KeelHandle id;    // given when it first holds a node; unlike an address, never used again
    KeelHandle home;  // the id of the node that it is, or last was, in
    uint32_t places;  // how many slots of the parent hold it
    uint32_t size;    // with all that is below it
    KeelType type;
    uint16_t field; // where it is, or last was, if its home is a struct
    uint8_t height; // at least the levels that it spans; not lowered when something is removed
    bool is_overridden : 1;
    bool is_grafted : 1; // only within keel_graft

    union {
        struct { // a struct
            KeelSchema *schema;
            const KeelOwner *owner;
            uint64_t version;
        };
        struct { // a table or a set
            // Keys 1 to count. The last is not nil, and the key after it is not in `entries`.
            KEEL_ARRAY(KeelSlot) list;
            size_t holes; // nils in the list
            union {
                KeelEntries entries;     // a table's
                KeelStructFilter filter; // a set's
            };
        };
    };
    KeelSlot fields[]; // a struct's
};

// An empty node with room for that many fields, or NULL.
KeelNode *keel_node_new(KeelMemory *memory, KeelType type, size_t field_count);
void keel_node_free(KeelNode *node);

// Walks every slot of any node, the empty ones too: NULL once `index` is past the last.
KeelSlot *keel_node_slot(const KeelNode *node, size_t index);

// Drops the nils at the end of the list.
void keel_node_trim_list(KeelNode *node);

// Puts an owned value into a slot, and releases the old one.
void keel_node_place(KeelNode *node, KeelSlot *slot, KeelValue value);

// Fills an empty slot of a node that is being made with a copy of `value`. This is no write.
KeelStatus keel_node_fill(KeelNode *node, KeelSlot *slot, KeelValue value);

// What a key adds to its table's size.
size_t keel_key_size(KeelValue key);
