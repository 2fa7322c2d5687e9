// The order in which actors with something to send share a connection's bandwidth.
#pragma once

#include "core/net/relevancy.h"

// The actor's `priority`, raised up to eightfold for what is the viewer's own, near or in front.
// A component's `net_priority` replaces this.
double keel_priority_factor(const KeelWorld *world, const KeelNetActor *net,
                            const KeelViewer *viewer);

// The greatest goes first. Any factor, even zero or NaN, counts as one from 0.001 to 1000, so
// whatever waits long enough overtakes all that was sent since.
double keel_priority(double factor, double seconds_since_sent);
