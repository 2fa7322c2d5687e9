// Asking an index who is in a small box, without distances. It is what collision does all the time.
#pragma once

#include "core/space/corridor.h"

// Visits all but `asker` within the box, edges included. `visit` may not change the index. The
// search starts beside the asker, which may also be 0 or not in the index.
void keel_point_index_visit_box(const KeelPointIndex *index, KeelActorId asker,
                                const KeelVec2 box[2], KeelVisitEntry visit, void *context);
