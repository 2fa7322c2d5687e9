#include "host/platform/libzip.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

typedef struct Symbol {
    const char *name;
    size_t offset;
} Symbol;

#define SYMBOL(name) {"zip_" #name, offsetof(Libzip, name)},
static const Symbol SYMBOLS[] = {LIBZIP_FUNCTIONS(SYMBOL)};

static KeelStatus fail_to_load(KeelError *error)
{
    return keel_fail(error, KEEL_IO_ERROR, "zips need libzip, which does not load (%s); install it",
                     dlerror());
}

KeelStatus libzip_load(Libzip *libzip, KeelError *error)
{
    // Debian 12 numbers the same interface 4.
    void *library = dlopen("libzip.so.5", RTLD_LAZY | RTLD_LOCAL);
    library = library ? library : dlopen("libzip.so.4", RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        return fail_to_load(error);
    }
    for (size_t i = 0; i < sizeof SYMBOLS / sizeof *SYMBOLS; i++) {
        void *function = dlsym(library, SYMBOLS[i].name);
        if (!function) {
            return fail_to_load(error);
        }
        memcpy((char *)libzip + SYMBOLS[i].offset, &function, sizeof function);
    }
    return KEEL_OK;
}
