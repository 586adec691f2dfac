#ifndef MSGM_CORE_INFERENCE_ROUTE_H
#define MSGM_CORE_INFERENCE_ROUTE_H

#include <cstdint>
#include <functional>

#include "core/inference/gap_solver.h"

// The two ways to a posterior mean when there are gaps. The filter's time grows with the cube of
// the gaps in neighbouring rows. The GapSolver's is linear in them, but it gives no variances.

namespace msgm {

enum class Route : std::uint8_t { quickest, filter, iterative };

// About the time of one pass of the filter, in nanoseconds.
double filter_cost(const Problem& problem);

// Runs `task`, which solves for `origins` lengths of the record, unless the filter is to do the
// job. The quickest route iterates if that looks cheaper, and gives up at the filter's cost.
bool try_iterating(const Problem& problem, Route route, Index origins,
                   const std::function<void(GapSolver&)>& task);

// The `zones` and `gaps` of smooth(), and on request their variances.
Smoothed posterior(const Problem& problem, bool variances, Route route, Index most_doubles);

struct Needs {
  double filter = 0;
  double smoother = 0;
  double iterative = 0;
};
// In bytes, found without allocating any of them.
Needs memory_needs(const Model& model, const MatrixView& y);

}  // namespace msgm

#endif
