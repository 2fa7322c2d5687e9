// Entries as Lua sees them. A handle holds only an id, so it may outlive its entry.
#pragma once

#include "bindings/runtime/registry.h"

typedef struct Handle {
    KeelHandle id;
    const EntryKind *kind; // NULL for one that stands for nothing but its id
    bool is_invalidated;   // of such a one
} Handle;

// keel.Handle: id, is_valid, release, invalidate, ==, tostring and <close>.
extern const Class handle_class;

// keel.Awaitable: a handle with :wait(), which gives the results of handle_complete, or
// `nil, "cancelled"` if the entry was released before that.
extern const Class awaitable_class;

// Pushes a handle with no id yet, and ties the one on top of the stack to an entry of this state's
// package. An awaitable has one handle, which the entry keeps.
Handle *push_blank_handle(lua_State *L, const EntryKind *kind);
void handle_attach(lua_State *L, Entry *entry);

// Pushes a handle that stands for nothing but its id.
void push_plain_handle(lua_State *L, KeelHandle id);

// The entry behind a handle of this kind. Raises if it is something else, or has been released.
void *check_entry(lua_State *L, int argument, const EntryKind *kind);

// Pops `count` values as the results of an awaitable's :wait(), and wakes whoever waits. The
// entry lives on until it is released; its handle keeps the results even then.
void handle_complete(lua_State *L, Entry *entry, int count);

// Completes an awaitable with true, or with nil and `failure`, and releases it. Harmless if it is
// gone. It does not raise.
void awaitable_finish(Runtime *runtime, KeelHandle id, const char *failure);

// The binding of handle:release(), for functions that mean the same.
int l_handle_release(lua_State *L);
