// The one registry of all that scripts add: listeners, holds, bundles, timers, tasks and so on.
// Each is a struct that begins with an Entry. Any call into Lua may release any entry, so keep
// its id across such a call, and find it again.
#pragma once

#include "bindings/runtime/package.h"
#include "bindings/vm/class.h"
#include "bindings/vm/place.h"

typedef struct Entry Entry;

typedef struct EntryKind {
    const char *name;   // "hold", for messages and listings
    const Class *class; // of its handles: handle_class or one derived from it
    size_t size;        // of the struct that begins with the Entry

    // Undoes the entry, which may be only half set up; may be NULL. It has left the registry, and
    // its memory goes afterwards. It must not raise, but may call Lua by way of vm_call.
    void (*release)(Entry *entry);

    // For a kind that claims a name; both may be NULL, and neither raises or runs a script.
    // While its file runs again, an entry is set aside, so that the file can define the name anew.
    // If that succeeds, the old entry is released. If not, the new ones are, and it is put back.
    void (*set_aside)(Entry *entry);
    void (*put_back)(Entry *entry);

    bool is_shared; // other packages get handles too, with which they cannot end it
} EntryKind;

enum { ENTRY_SLOTS = 3 };

// What a timer touches each time it runs comes last, beside the timer's own members.
struct Entry {
    Place place;       // the line that added it
    const char *file;  // the file whose top level, or a task of that, added it; or NULL
    bool is_set_aside; // that file is running again

    KeelLink in_package;
    KeelLink in_owner;   // in the `dependants` of what it is bound to
    KeelList dependants; // entries that end with this one
    KeelList waiters;    // tasks in its :wait(), woken when it completes or is released

    const EntryKind *kind;
    KeelHandle id;
    Package *package;
    int handle;             // places on the package's shelf; 0 for none
    int slots[ENTRY_SLOTS]; // see entry_keep
};

// Adds a zeroed entry of the calling package, pushes its handle, and returns it. If setting it up
// fails, release it before raising.
void *registry_add(lua_State *L, const EntryKind *kind);

// The same with no handle and no Lua. NULL when out of memory.
void *registry_add_for(Package *package, const EntryKind *kind);
void *registry_add_with_id(Package *package, const EntryKind *kind, KeelHandle id);

// NULL if it has been released, or is of another kind. A NULL `kind` accepts any.
void *registry_find(const Runtime *runtime, KeelHandle id, const EntryKind *kind);

// Harmless on NULL, and on an entry that is being released. Does not raise.
void registry_release(Entry *entry);

// Both release newest first. The list must outlast the scripts that this may run.
void registry_release_dependants(KeelList *dependants);
void registry_release_package(Package *package);

// Makes `entry` end when `owner` does.
void entry_bind(Entry *entry, Entry *owner);

// Keeps the Lua value at `index`, such as a callback, in a slot until the entry is released.
void entry_keep(lua_State *L, Entry *entry, int slot, int index);

// Pushes a kept value, or nil, and says whether there is one.
bool entry_push(lua_State *L, const Entry *entry, int slot);
