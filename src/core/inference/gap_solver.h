#ifndef MSGM_CORE_INFERENCE_GAP_SOLVER_H
#define MSGM_CORE_INFERENCE_GAP_SOLVER_H

#include <optional>
#include <stdexcept>

#include "core/base/draws.h"
#include "core/inference/preconditioner.h"
#include "core/inference/problem.h"

namespace msgm {

struct OverBudget : std::runtime_error {
  OverBudget() : std::runtime_error("The values in the gaps did not converge.") {}
};

// The unknowns u minimise the squares of the white noise, |W u + known|^2, so they solve H u = b
// with H = W'W, the posterior precision. This solves such systems by preconditioned conjugate
// gradients, in time and memory that are linear in the record.
//
// A vector of unknowns holds those of the rows in focus, series by series.
class GapSolver {
 public:
  // Throws OverBudget once the iterations have passed over `budget` rows.
  GapSolver(const Problem& problem, double budget);

  const Problem& problem() const { return problem_; }
  // The series from `system.lead` rows before the record, with the unknowns' present values.
  auto values() { return values_.bottomRows(values_.rows() - problem_.system.lead); }
  // The unknowns and equations of `rows` alone count. At first these are all rows.
  void focus(Range rows);
  Index size() const { return offsets_.back(); }
  Index first_gap() const { return offsets_[problem_.system.hidden]; }
  Vector unknowns() const;
  // The unknowns that the row after the focus can reach, as in Filter.
  Cells cells() const;
  Indices places(const Cells& cells) const;  // in a vector of unknowns; they must be in focus

  // Moves the unknowns to their posterior mean, or with `noise` to a draw from the posterior.
  // The error left is about `tolerance` posterior standard deviations. Returns the change.
  Vector settle(double tolerance, Draws* noise = nullptr, Index most_iterations = kMostIterations);

  struct Solution {
    Vector values;
    Vector first_guess;  // the preconditioner's
    // The tridiagonal Lanczos matrix of the preconditioned H, and right' first_guess.
    std::vector<double> diagonal;
    std::vector<double> beside;
    double size = 0;
  };
  // A draw from the posterior less its mean: H^-1 W' (white noise).
  Solution deviation(double tolerance, Draws& noise);

  // Of the preconditioner.
  Vector approximate_variances() const;
  double approximate_log_determinant(Index first_series = 0) const;
  // Of the white noise, at the present values.
  double squares() const;

 private:
  static constexpr Index kMostIterations = std::numeric_limits<Index>::max();

  // -W' (the white noise of `series` + `noise`)
  Vector descent(const Matrix& series, bool driven, Draws* noise) const;
  // Its part from the equations of one of blocks().
  void add_descent(const Matrix& series, Range rows, bool driven, std::optional<Draws> noise,
                   Vector& result) const;
  Ranges blocks() const;
  void whiten(const Matrix& series, Range rows, bool driven, MatrixSpan white) const;
  Vector times(const Vector& direction);  // H direction
  Vector precondition(Vector residual) const;
  Solution solve(Vector residual, double tolerance, Index most_iterations);
  void for_series(const std::function<void(Index, const Index* rows, Range)>& task) const;

  const Problem& problem_;
  double budget_;
  Index origin_;  // the place of row 0 in the matrices
  Matrix values_;
  Matrix direction_;           // 0 between uses
  std::vector<Indices> rows_;  // of each series' unknowns
  std::vector<std::optional<Preconditioner>> preconditioners_;
  Range focus_;
  Indices firsts_;   // each series' first unknown in focus
  Indices offsets_;  // and its place in a vector of unknowns
};

}  // namespace msgm

#endif
