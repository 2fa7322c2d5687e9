#include "host/console/libedit.h"

#include "core/base/array.h"

#include <dlfcn.h>

#define FUNCTION(name) #name, offsetof(Libedit, name)

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
    {FUNCTION(el_init_fd)},   {FUNCTION(el_end)},       {FUNCTION(el_set)},
    {FUNCTION(el_wset)},      {FUNCTION(el_wgets)},     {FUNCTION(el_wline)},
    {FUNCTION(el_insertstr)}, {FUNCTION(el_deletestr)}, {FUNCTION(el_cursor)},
    {FUNCTION(el_push)},      {FUNCTION(history_init)}, {FUNCTION(history_end)},
    {FUNCTION(history)},
};

// Debian's name for it, and everyone else's.
static const char *const file_names[] = {"libedit.so.2", "libedit.so.0"};

KeelStatus libedit_load(Libedit *libedit, KeelError *error)
{
    void *library = NULL;
    for (size_t i = 0; !library && i < KEEL_COUNT(file_names); i++) {
        library = dlopen(file_names[i], RTLD_NOW);
    }
    if (!library) {
        return keel_fail(error, KEEL_NOT_FOUND,
                         "the prompt needs libedit; install it, or use -e or a pipe");
    }
    for (size_t i = 0; i < KEEL_COUNT(functions); i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function) {
            return keel_fail(error, KEEL_NOT_FOUND, "libedit lacks %s; install a newer one",
                             functions[i].name);
        }
        memcpy((char *)libedit + functions[i].offset, &function, sizeof function);
    }
    return KEEL_OK;
}
