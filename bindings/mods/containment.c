#include "bindings/mods/containment.h"

#include "bindings/mods/stopping.h"

static void stop_offender(Vm *vm, const char *reason)
{
    mod_stop(package_of_vm(vm), reason);
}

static void take_breaches(Runtime *runtime, void *state)
{
    (void)state;
    runtime->vms.on_breach = stop_offender;
}

const Module containment_module = {.create = take_breaches};
