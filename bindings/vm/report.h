// Reporting errors that nobody caught. A traceback takes as long as a thousand callbacks, so an
// error from a place that has failed before is only counted.
#pragma once

#include "bindings/vm/vm.h"
#include "core/base/buffer.h"

// False when out of memory.
bool report_open(Vm *vm);

// Both log how often each error was repeated. After the first, each is reported in full again.
void report_forget(Vm *vm);
void report_close(Vm *vm);

// Message handlers. Both turn the error into a string; the first also notes where it came from.
int report_trace(lua_State *L);
int report_describe(lua_State *L);

// A message handler for errors that the caller shows itself: the message with its traceback.
int report_describe_with_traceback(lua_State *L);

// Appends a traceback on a new line, without Keel's own nameless frames.
void report_append_traceback(KeelBuffer *kept, const char *traceback);

// The error on top of the stack, as text. It does not raise.
const char *report_message(lua_State *L);

// Reports the error on top of the stack, which a call under report_trace ended with.
void report_error(lua_State *L, int status);

// Reports a failure that has no stack to show.
void report_text(Vm *vm, const char *message);
