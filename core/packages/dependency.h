// What one package says about others: "base >= 1.0 < 2.0, ? weather, ! old_raid".
#pragma once

#include "core/base/array.h"
#include "core/base/status.h"

typedef enum KeelDependencyKind {
    KEEL_DEPENDENCY_REQUIRED,
    KEEL_DEPENDENCY_OPTIONAL,
    KEEL_DEPENDENCY_CONFLICT,
} KeelDependencyKind;

typedef struct KeelDependency {
    KeelDependencyKind kind;
    char *name;
    char *range; // see version.h; "" for any version
} KeelDependency;

// Owns its texts. Zeroed is empty.
typedef KEEL_ARRAY(KeelDependency) KeelDependencies;

bool keel_package_name_is_valid(const char *text);

KeelStatus keel_dependencies_parse(KeelMemory *memory, const char *text,
                                   KeelDependencies *dependencies, KeelError *error);
void keel_dependencies_free(KeelDependencies *dependencies);

// Whether all is well if the package that it names is loaded at `version`, or is absent (NULL).
bool keel_dependency_allows(const KeelDependency *dependency, const char *version);

// Whether one of them, other than a conflict, names the package.
bool keel_dependencies_include(const KeelDependencies *dependencies, const char *name);
