#ifndef MSGM_CORE_MODEL_STABILITY_H
#define MSGM_CORE_MODEL_STABILITY_H

#include "core/base/parallel.h"
#include "core/series/lag_graph.h"

namespace msgm {

// The growth a step of the recursion's slowest mode, by Arnoldi iteration on `stride` steps at a
// time. A longer stride separates modes near 1 better.
double spectral_radius(const LagGraph& graph, Index stride, const Workers& workers);

enum class Damping {
  by_lag,  // moves every root inwards by one factor
  uniform  // keeps the shape of every kernel and the sign of its sum
};

// Shrinks the lagged weights within each set of series that feed back on each other, until it is
// stable. A stable graph is left as it is. Returns the least factor on a weight at lag 1.
double stabilise(LagGraph& graph, Damping damping, const Workers& workers);

}  // namespace msgm

#endif
