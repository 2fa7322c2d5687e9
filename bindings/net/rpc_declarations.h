// The option `rpc` of a component type.
#pragma once

#include "bindings/world/component_access.h"
#include "core/net/routing.h"

enum { RPC_VALIDATE_SLOT };

// One declared method. It goes with the definition that declared it.
typedef struct Rpc {
    Entry entry;
    MethodWrapper wrapper;
    KeelCallTarget target;
    bool is_reliable;
    char name[KEEL_SCHEMA_NAME_LIMIT + 1];
} Rpc;

extern const char *const RPC_TARGET_NAMES[];

// For the definition at argument 1: the first before the type is defined, and the second after.
void rpc_check_option(lua_State *L);
void rpc_declare(lua_State *L, KeelComponentType *type);

// That of the type, or else of the nearest that it extends. NULL for a plain method.
const Rpc *rpc_find(const KeelComponentType *type, const char *name);
