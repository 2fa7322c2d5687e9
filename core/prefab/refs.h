// Turning each prefab.ref into the actor that it stands for.
#pragma once

#include "core/prefab/origin.h"

// Gives an owned value, which is `value` itself if that holds no reference, and else a copy
// without marks. Paths start from `actor`. One that leads nowhere is refused if `is_strict`, and
// else reported; like one to a part that is gone, or out of the instance, it then gives nil.
KeelStatus keel_refs_bind(KeelPrefabs *prefabs, KeelActor *actor, KeelValue value, bool is_strict,
                          KeelValue *bound, KeelError *error);

// What the component would hold without its overrides. The caller releases it.
KeelStatus keel_component_base(KeelPrefabs *prefabs, const KeelComponent *component,
                               KeelValue *base, KeelError *error);

// A template's struct as the actor inherits it: bound, and of its type's present schema. The caller
// releases it, and may not change it.
KeelStatus keel_template_data(KeelPrefabs *prefabs, KeelActor *actor,
                              const KeelTemplateComponent *component, bool is_strict,
                              KeelValue *data, KeelError *error);
