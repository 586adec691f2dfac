#include "core/inference/route.h"

#include <algorithm>
#include <cmath>

namespace msgm {

namespace {

// Rows that the filter's covariance takes to settle after the gaps change.
constexpr Index kSettling = 100;
// Passes over a row in a typical solve of the whole record, and in solves for each origin.
constexpr double kPassesOnce = 60;
constexpr double kPassesRolling = 2000;

}  // namespace

double filter_cost(const Problem& problem) {
  const Evidence& evidence = problem.evidence;
  const double sites = as_real(evidence.systems().front().loadings().rows());
  double cost = 0;
  for (Index row = 0, repeats = 0; row < evidence.rows(); ++row) {
    repeats = evidence.repeats_design(row) ? repeats + 1 : 0;
    const double gaps =
        as_real(evidence.gaps_before(row + 1) - evidence.gaps_before(row - evidence.memory()));
    const double state = as_real(problem.zones.size()) + gaps;
    const double active = as_real(count(problem.zones.heads)) + gaps;
    cost += state * active;
    if (repeats < kSettling) cost += state * state * (3 + 0.05 * active);
    if (repeats == 0) cost += active * active * (0.1 * active + 0.05 * sites);
  }
  return cost;
}

bool try_iterating(const Problem& problem, Route route, Index origins,
                   const std::function<void(GapSolver&)>& task) {
  if (route == Route::filter || problem.evidence.gaps().empty()) return false;
  const NormalEquations equations(problem);
  const Index rows = problem.evidence.rows();
  const double expected = kPassesOnce * equations.cost({0, rows}) +
                          kPassesRolling * equations.cost({rows + 1 - origins, rows});
  const double budget = route == Route::iterative ? kInfinity : filter_cost(problem);
  if (expected > budget) return false;
  GapSolver solver(equations, origins > 1 ? 1e-7 : 1e-10, budget);
  try {
    task(solver);
  } catch (const OverBudget&) {
    if (route == Route::iterative) throw;
    return false;
  }
  return true;
}

Smoothed posterior(const Problem& problem, bool variances, Route route, Index most_doubles) {
  Smoothed result;
  const auto iterate = [&](GapSolver& solver) {
    solver.read(problem.evidence.rows());
    result = solver.result();
  };
  if (!variances && try_iterating(problem, route, 1, iterate)) return result;
  return smooth(problem, variances, most_doubles);
}

Needs memory_needs(const Model& model, const MatrixView& y) {
  Vector gaps = Vector::Zero(y.rows());
  for (Index site = 0; site < y.cols(); ++site) {
    gaps += y.col(site).array().isNaN().cast<double>().matrix();
  }
  const double lagged = as_real(ZoneSystem(model).size());
  const double zones = as_real(model.zones());
  const double sites = as_real(model.sites());
  const Index memory = std::max<Index>(model.local_lags, 1);
  double largest = 0;  // of the matrices for one row
  double saved = 0;    // in the smoother's saved filters
  for (Index row = 0; row < y.rows(); ++row) {
    const double reached =
        gaps.segment(std::max<Index>(row - memory, 0), std::min(row, memory) + 1).sum();
    const double state = lagged + reached;
    const double active = zones + reached;
    const double gain = 2 * state * active + 4 * active * active;
    largest = std::max(largest, 4 * state * state + 2 * gain + sites * active);
    saved += std::min(gain / as_real(kMostDoubles), 1.0) * (state * state + gain);
  }
  const double lags = as_real(memory + 1);
  const double evidence = (lags + 4) * gaps.sum() + 4 * zones * as_real(y.rows());
  const double solver = (lags + 5) * gaps.sum() + sites * lags * (lags + 3 * zones + 200);
  return {8 * (evidence + largest), 8 * (evidence + largest + saved + as_real(kMostDoubles)),
          8 * (evidence + solver)};
}

}  // namespace msgm
