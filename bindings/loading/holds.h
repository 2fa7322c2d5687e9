// A runtime's loading holds, for keel.loading and for other modules.
//
// Every change is announced before its call returns, so any script may have run by then: keep a
// hold's id and find it again with registry_find. registry_release ends a hold. Nothing raises.
#pragma once

#include "bindings/runtime/callbacks.h"
#include "core/loading/holds.h"

typedef struct Hold {
    Entry entry;
    KeelHold core;
    KeelHandle added_by;      // the task or timer that was running, or 0
    bool is_in_real_time;     // it waits for the machine, and not for frames
    double really_changed_at; // if so, by the platform's clock
} Hold;

// What the progress line shows.
typedef struct ShownProgress {
    bool is_shown;
    KeelValue text;
    double progress;
} ShownProgress;

// The state of loading_module.
typedef struct Holds {
    KeelHolds core;
    Callbacks on_changed;
    KeelList waiters; // for the end of the last hold
    ShownProgress line;
} Holds;

extern const Module loading_module;
extern const Class hold_class;
extern const EntryKind hold_kind;

Holds *holds_of(const Runtime *runtime);

typedef struct HoldOptions {
    const char *reason;
    const char *text; // may be NULL
    int64_t priority;
} HoldOptions;

// Makes a hold of a new entry of hold_kind. On failure the entry is released.
KeelStatus hold_start(Hold *hold, HoldOptions options);

// Adds a hold for work that takes real time. It has the package and place of `owner`, and ends
// with it at the latest.
KeelStatus hold_add_for(Entry *owner, HoldOptions options, KeelHandle *id);

// The status is for check_dispatch. A NULL text takes the text away.
KeelStatus hold_set_progress(Hold *hold, double progress);
KeelStatus hold_set_text(Hold *hold, const char *text);

// Logs stale holds and updates the progress line, which a window replaces. Once a frame.
void holds_report(Runtime *runtime, Holds *holds, bool has_window);

// Takes the progress line away.
void holds_hide_progress(Runtime *runtime, void *state);

// Pushes a progress, or nil for an unknown one. Returns 1.
int push_progress(lua_State *L, double progress);

// Pushes the list that loading.holds gives.
void push_holds(lua_State *L, const Runtime *runtime);
