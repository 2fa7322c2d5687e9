// What one actor of a prefab is built from, once nesting, variants and patches are worked in.
// Counted, and never changed while shared, so a prefab that is nested many times is held once.
#pragma once

#include "core/prefab/traits.h"
#include "core/world/components.h"

typedef struct KeelTemplate KeelTemplate;
typedef KEEL_ARRAY(KeelValue) KeelValues;

// It names its type by its schema, since a template may outlive the type.
typedef struct KeelTemplateComponent {
    KeelValue data; // a struct
    bool is_shared; // with another template, so copy it before a write
} KeelTemplateComponent;

typedef struct KeelTemplateChild {
    KeelValue name;
    KeelTemplate *template;
} KeelTemplateChild;

struct KeelTemplate {
    size_t references;
    KeelValue prefab; // the full name of the one that it is an instance of, or nil
    KeelTraitValue traits[KEEL_TRAIT_COUNT];
    KeelValues tags;
    KEEL_ARRAY(KeelTemplateComponent) components;
    KEEL_ARRAY(KeelTemplateChild) children; // by name

    KeelValues groups; // the `groups` of each recipe that went into it
    KeelValue active;  // a list, or nil for all
    bool lacks_default_groups;

    // These take in all that is below it.
    size_t actor_count;
    size_t height;
    bool is_patched;
    KeelValue flaw; // a string: what it had to leave out, for which new spawns are refused
};

// That of a bare actor. NULL when out of memory.
KeelTemplate *keel_template_new(KeelMemory *memory);

// Both are harmless on NULL.
KeelTemplate *keel_template_retain(KeelTemplate *template);
void keel_template_release(KeelTemplate *template);

// Replaces a shared template with a copy that may be changed. False when out of memory.
bool keel_template_unshare(KeelMemory *memory, KeelTemplate **template);

bool keel_template_equal(const KeelTemplate *a, const KeelTemplate *b);

const char *keel_template_type(const KeelTemplateComponent *component);

// These four take NULL for the template of a bare actor. What they give is borrowed.
KeelTraitValue keel_template_trait(const KeelTemplate *template, KeelTraitIndex trait);
bool keel_template_has_tag(const KeelTemplate *template, const char *tag);
KeelTemplateComponent *keel_template_component(const KeelTemplate *template, const char *type);
KeelTemplateChild *keel_template_child(const KeelTemplate *template, const char *name, size_t size);

// Searches items of `stride` bytes that begin with a string value, and are in its order. Gives
// the position of the name, or the one at which to insert it.
bool keel_search_names(const void *items, size_t count, size_t stride, const char *name,
                       size_t size, size_t *position);
