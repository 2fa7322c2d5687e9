// Casting a ray over one tile map.
#pragma once

#include "core/tiles/tilemap.h"

// Pulls `to` back to where the ray first enters a solid cell, or to `from` if it starts in one.
// False, changing nothing, if it meets none. Both points are within KEEL_COORDINATE_LIMIT.
// However long the ray, the cost is at most in proportion to the number of the map's chunks.
bool keel_ray_stop_at_tiles(const KeelTilemap *map, KeelVec2 from, KeelVec2 *to);
