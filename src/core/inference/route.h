#ifndef MSGM_CORE_INFERENCE_ROUTE_H
#define MSGM_CORE_INFERENCE_ROUTE_H

#include <cstdint>
#include <functional>

#include "core/inference/monte_carlo.h"
#include "core/inference/smoother.h"

// The two ways through a record with gaps. The filter is exact, and its time grows with the square
// of the gaps within reach of a row. The GapSolver's is linear, and its variances and determinants
// have a Monte Carlo error.

namespace msgm {

enum class Route : std::uint8_t { quickest, filter, iterative };

// Runs `task` unless the filter is to do the job, which takes it `filter_passes`. The task is
// expected to pass over `rows` rows. The quickest route iterates if that looks much cheaper, and
// gives up at the filter's cost.
bool try_iterating(const Problem& problem, Route route, double filter_passes, double rows,
                   const std::function<void(GapSolver&)>& task);

// Conjugate gradients take about this many passes over the record for a mean.
constexpr double kPassesForMean = 100;
// The error that they leave in it, in posterior standard deviations.
constexpr double kMeanTolerance = 1e-9;

Posterior posterior(const Problem& problem, Route route, const SmootherOptions& options);

// -2 log likelihood, without log(2 pi) for each observed value.
Estimate deviance(const Problem& problem, Route route);

struct Needs {
  double filter = 0;
  double smoother = 0;
  double iterative = 0;
};
// In bytes, found without allocating any of them.
Needs memory_needs(const System& system, const MatrixView& y);

}  // namespace msgm

#endif
