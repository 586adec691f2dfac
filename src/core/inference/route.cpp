#include "core/inference/route.h"

#include <algorithm>
#include <cmath>

namespace msgm {

namespace {

// Costs are rough nanoseconds, the same on every machine, so that the route is too.
constexpr double kExactIsAffordable = 3e8;
constexpr double kMostPasses = 1e5;
constexpr double kPassesForVariances = 1000;
constexpr double kPassesForDeterminant = 400;
constexpr Index kSettlingRows = 100;  // of the filter's covariance, beyond the longest lag

// The sizes of the filter's matrices in each row.
struct Census {
  Census(const System& system, const MatrixView& y)
      : fresh(Vector::Constant(y.rows(), as_real(system.hidden))),
        state(Vector::Zero(y.rows() + system.lead + 1)),
        changed(y.rows(), false) {
    for (Index series = 0; series < system.hidden; ++series)
      state[0] += as_real(system.depth[series]);
    const double hidden = state[0];
    for (Index site = 0; site < y.cols(); ++site) {
      if (!std::isnan(y.col(site).sum())) continue;
      for (Index row = 0; row < y.rows(); ++row) {
        const bool gap = std::isnan(y(row, site));
        if (row > 0 && gap != std::isnan(y(row - 1, site))) changed[row] = true;
        if (!gap) continue;
        ++gaps;
        ++fresh[row];
        ++state[row];
        --state[row + system.depth[system.hidden + site]];
      }
    }
    std::partial_sum(state.data(), state.data() + state.size(), state.data());
    state.conservativeResize(y.rows());
    channels = (state.array() - hidden).min(as_real(y.cols())) + as_real(system.hidden);
  }

  double gaps = 0;
  Vector fresh;
  Vector state;
  Vector channels;
  std::vector<bool> changed;
};

double filter_cost(const System& system, const Census& census) {
  double cost = 0;
  for (Index row = 0, repeats = 0; row < census.state.size(); ++row) {
    repeats = census.changed[row] ? 0 : repeats + 1;
    const double state = census.state[row];
    const double active = census.channels[row] + census.fresh[row];
    const double rank = std::min(census.channels[row], as_real(system.size()) - census.fresh[row]);
    if (repeats < system.lead + kSettlingRows)
      cost += state * (state + active) * (0.5 + 0.04 * rank);
    if (repeats < system.lead)
      cost += active * active * (0.1 * active + 0.04 * as_real(system.size()));
  }
  return cost;
}

// Of one iteration, for each row.
double pass_cost(const System& system, const Census& census) {
  double terms = 0;
  for (Index i = 0; i < system.size(); ++i) {
    terms += as_real(count(system.regular().terms[i]) + count(system.regular().same_time[i]));
  }
  return 0.15 * terms + 2 * as_real(system.size()) + 10 * census.fresh.mean();
}

}  // namespace

bool try_iterating(const Problem& problem, Route route, double filter_passes, double rows,
                   const std::function<void(GapSolver&)>& task) {
  if (route == Route::filter || problem.y.rows() == 0) return false;
  double budget = kMostPasses * (rows + as_real(problem.system.lead));
  if (route == Route::quickest) {
    const Census census(problem.system, problem.y);
    const double exact = filter_passes * filter_cost(problem.system, census);
    budget = exact / pass_cost(problem.system, census);
    if (exact < kExactIsAffordable || budget < rows) return false;
  }
  GapSolver solver(problem, budget);
  try {
    task(solver);
  } catch (const OverBudget&) {
    if (route == Route::iterative) throw;
    return false;
  }
  return true;
}

Posterior posterior(const Problem& problem, Route route, const SmootherOptions& options) {
  Posterior result;
  const auto iterate = [&](GapSolver& solver) {
    solver.settle(kMeanTolerance);
    result.hidden = solver.values().leftCols(problem.system.hidden);
    result.gaps = solver.unknowns().tail(solver.size() - solver.first_gap());
    if (options.variances) estimate_gap_variances(solver, result);
  };
  const double passes = kPassesForMean + (options.variances ? kPassesForVariances : 0);
  if (try_iterating(problem, route, options.variances ? 4 : 2, passes * as_real(problem.y.rows()),
                    iterate)) {
    return result;
  }
  return smooth(problem, options);
}

Estimate deviance(const Problem& problem, Route route) {
  Estimate result;
  const auto iterate = [&](GapSolver& solver) {
    solver.settle(std::sqrt(kMeanTolerance));  // the squares are second order in the error
    result = estimate_log_determinant(solver);
    result.value += solver.squares();
    for (const Range& rows : problem.system.split({0, problem.y.rows()})) {
      const Vector& scale = problem.system.equations(rows.begin).scale;
      result.value -= 2 * as_real(rows.size()) * scale.array().log().sum();
    }
  };
  if (try_iterating(problem, route, 1, kPassesForDeterminant * as_real(problem.y.rows()), iterate))
    return result;
  Filter filter(problem);
  while (!filter.done()) filter.advance();
  return {filter.squares() + filter.log_determinant(), 0};
}

Needs memory_needs(const System& system, const MatrixView& y) {
  const Census census(system, y);
  const double series = as_real(system.size());
  const Eigen::ArrayXd state = census.state;
  const Eigen::ArrayXd active = census.channels + census.fresh;
  const Eigen::ArrayXd gain = 2 * state * active + 4 * active.square();
  const double block = 1500 * series + 4 * as_real(system.lead) * series;
  const double row =
      y.rows() == 0 ? 0 : (4 * state.square() + 2 * gain + series * active).maxCoeff();
  // Without gaps the gains soon repeat, and no filter is saved to compute them again.
  const double rows =
      census.gaps > 0 ? 1
                      : std::min(1.0, as_real(system.lead + kSettlingRows) / as_real(y.rows() + 1));
  const double held = std::min(rows * gain.sum(), as_real(kMostDoubles));
  const double saved =
      rows * ((gain / as_real(kMostDoubles)).min(1) * (state.square() + gain + block)).sum();
  const double unknowns = census.fresh.sum();
  return {8 * (block + row), 8 * (block + row + held + saved + 6 * unknowns),
          8 * (2 * series * as_real(y.rows() + 3 * system.lead) + 16 * unknowns +
               std::min(block, series * as_real(y.rows() + 2 * system.lead)))};
}

}  // namespace msgm
