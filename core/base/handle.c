#include "core/base/handle.h"

#include <stdatomic.h>

KeelHandle keel_handle_generate(void)
{
    static _Atomic KeelHandle last;
    return atomic_fetch_add_explicit(&last, 1, memory_order_relaxed) + 1;
}
