#include "bindings/mods/stopping.h"

void mod_stop(Package *mod, const char *reason)
{
    if (!mod->vm.is_stopped) {
        runtime_log(mod->runtime, KEEL_LOG_ERROR, "the mod %s was stopped: %s", mod->vm.name,
                    reason);
        package_stop(mod);
    }
}
