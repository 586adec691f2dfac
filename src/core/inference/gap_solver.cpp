#include "core/inference/gap_solver.h"

#include <algorithm>
#include <cmath>

namespace msgm {

namespace {

constexpr Index kMostIterations = 100'000;

}  // namespace

GapSolver::GapSolver(const NormalEquations& equations, double tolerance, double budget)
    : equations_(equations),
      preconditioner_(equations),
      tolerance_(tolerance),
      budget_(budget),
      solution_(Vector::Zero(equations.place(equations.problem().evidence.rows()))),
      residual_(solution_),
      direction_(solution_),
      scratch_(solution_) {}

// With the earlier rows whose unknowns enter the equations of `rows`.
Range GapSolver::with_reach(Range rows) const {
  const Index reach = std::max(equations_.lead(), equations_.problem().evidence.memory());
  return {std::max(rows.begin - reach, -equations_.lead()), rows.end};
}

void GapSolver::read(Index rows) {
  if (rows <= rows_) return;
  const Range fresh{rows_, rows};
  rows_ = rows;
  part(scratch_, with_reach(fresh)).setZero();
  equations_.add_product(fresh, solution_, scratch_);
  part(residual_, with_reach(fresh)) -= part(scratch_, with_reach(fresh));
  for (Index row = fresh.begin; row < rows; ++row) equations_.add_right_side(row, residual_);
  Index width = fresh.begin == 0 ? rows + equations_.lead() : fresh.size();
  while (!solve({std::max(rows - width, -equations_.lead()), rows})) width *= 2;
}

// Stops early, and returns false, when most of what is left lies before the window.
bool GapSolver::solve(Range window) {
  const Range reached = with_reach(window);
  const double each_row = as_real(part(solution_, window).size()) / as_real(window.size());
  const double enough = tolerance_ * tolerance_ * each_row;
  preconditioner_.focus(window);
  part(direction_, reached).setZero();
  for (double earlier = 1, iteration = 0;; ++iteration) {
    equations_.problem().workers.poll();
    preconditioner_.apply(residual_, scratch_);
    const double inside = part(residual_, window).dot(part(scratch_, window));
    const double outside = preconditioner_.scaled_squares({reached.begin, window.begin}, residual_);
    if (inside <= std::max(enough, outside)) return outside <= enough;
    budget_ -= equations_.cost(window);
    if (budget_ < 0 || iteration > kMostIterations || !std::isfinite(inside)) throw OverBudget();

    auto direction = part(direction_, window);
    direction = part(scratch_, window) + inside / earlier * direction;
    earlier = inside;
    part(scratch_, reached).setZero();
    equations_.add_product(window, direction_, scratch_);
    const double step = inside / direction.dot(part(scratch_, window));
    part(solution_, window) += step * direction;
    part(residual_, reached) -= step * part(scratch_, reached);
  }
}

Vector GapSolver::state() const {
  const ZoneSystem& zones = equations_.problem().zones;
  const Evidence& evidence = equations_.problem().evidence;
  const Range gaps{evidence.gaps_before(rows_ - evidence.memory()), evidence.gaps_before(rows_)};
  Vector state(zones.size() + gaps.size());
  for (Index k = 0; k < equations_.zones(); ++k) {
    for (Index lag = 0; lag < zones.depth(k); ++lag) {
      state[zones.heads[k] + lag] = solution_[equations_.place(rows_ - 1 - lag) + k];
    }
  }
  for (Index g = gaps.begin; g < gaps.end; ++g) {
    state[zones.size() + g - gaps.begin] = solution_[equations_.gap_place(g)];
  }
  return state;
}

Smoothed GapSolver::result() const {
  Smoothed result;
  result.zones.resize(rows_, equations_.zones());
  for (Index row = 0; row < rows_; ++row) {
    result.zones.row(row) = solution_.segment(equations_.place(row), equations_.zones());
  }
  result.gaps.resize(equations_.problem().evidence.gaps_before(rows_));
  for (Index g = 0; g < result.gaps.size(); ++g)
    result.gaps[g] = solution_[equations_.gap_place(g)];
  return result;
}

}  // namespace msgm
