// Running tasks and repeating callbacks when their time comes.
#pragma once

#include "bindings/runtime/tasks.h"

typedef struct Repeater {
    Timed timed;
    KeelRhythm rhythm;

    // Where the callback's parts lie, for prefetching alone. Lua moves none of them.
    ShelfAddress address;
    const void *objects[3]; // the function and its first upvalues
} Repeater;

extern const EntryKind repeater_kind;

// Makes a task run after `seconds`, unless something else wakes it first. False when out of memory.
bool timer_set(Entry *task, KeelTimeline timeline, double seconds);

// Calls the function at `argument` every so many seconds. Pushes the timer's handle.
void timer_repeat(lua_State *L, KeelTimeline timeline, double seconds, int argument);

// Harmless when no time is set.
void timer_cancel(Timed *timed);

// Runs all that is due, unscaled time first.
void timers_run(Runtime *runtime);

// Whether any timer is set on a timeline that moves.
bool timers_are_pending(const Runtime *runtime);
