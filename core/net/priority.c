#include "core/net/priority.h"

#include "core/world/hierarchy.h"

#include <math.h>

static const double NEAREST_GAIN = 4; // at the viewer, falling to 1 at the cull distance
static const double AHEAD_GAIN = 2;   // straight ahead, falling to 1 at either side
static const double LEAST_FACTOR = 0.001;
static const double GREATEST_FACTOR = 1000;

double keel_priority_factor(const KeelWorld *world, const KeelNetActor *net,
                            const KeelViewer *viewer)
{
    KeelVec3 position = keel_actor_position(world, net->actor);
    double x = position.x - viewer->position.x;
    double y = position.y - viewer->position.y;
    double distance = sqrt(x * x + y * y);
    if (distance == 0 || keel_net_is_owned_by(world, net, viewer->player)) {
        return net->options.priority * NEAREST_GAIN * AHEAD_GAIN;
    }
    double range = net->options.cull_distance;
    double nearness = distance < range ? 1 - distance / range : 0;
    double aheadness = fmax(0, (x * viewer->facing.x + y * viewer->facing.y) / distance);
    return net->options.priority * (1 + (NEAREST_GAIN - 1) * nearness) *
           (1 + (AHEAD_GAIN - 1) * aheadness);
}

double keel_priority(double factor, double seconds_since_sent)
{
    return fmin(fmax(factor, LEAST_FACTOR), GREATEST_FACTOR) * seconds_since_sent;
}
