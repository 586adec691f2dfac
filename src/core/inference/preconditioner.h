#ifndef MSGM_CORE_INFERENCE_PRECONDITIONER_H
#define MSGM_CORE_INFERENCE_PRECONDITIONER_H

#include "core/inference/system.h"

namespace msgm {

// Approximates the posterior precision of one series' unknowns, given all other series, by a band:
//   (noise precision) a'a + d I,
// where a is the series' own autoregression and d is what the other equations add to the diagonal.
// So a long outage is as easy as a short one.
class Preconditioner {
 public:
  Preconditioner(const System& system, Index series);

  // Factors the band for the unknowns in `rows`, in a record that stops before row `end`.
  void focus(const Index* rows, Index size, Index end);
  void solve(double* values) const;
  void inverse_diagonal(double* out) const;
  double log_determinant() const { return -factor_.row(0).array().log().sum(); }

 private:
  static constexpr Index kBand = 3;  // farther lags of the autoregression are added to this one
  using Band = Eigen::Matrix<double, kBand + 1, 1>;

  // Column r has the entries at each distance before an unknown that r more rows follow.
  Eigen::Matrix<double, kBand + 1, kBand + 1> entries_;
  // Before this row no site shows a hidden series, and d is less by `lacking_`.
  Index unseen_;
  double lacking_;
  // L D L': for each unknown 1 / D, and then the entries of L for the unknowns before it.
  Eigen::Matrix<double, kBand + 1, Eigen::Dynamic> factor_;
};

}  // namespace msgm

#endif
