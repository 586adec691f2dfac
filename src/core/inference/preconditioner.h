#ifndef MSGM_CORE_INFERENCE_PRECONDITIONER_H
#define MSGM_CORE_INFERENCE_PRECONDITIONER_H

#include "core/inference/normal_equations.h"

namespace msgm {

// An approximate inverse of the normal equations over a window of rows, in three blocks.
// In a bare row, where almost every site is missing, the data says little and the inverse is the
// model's own covariance. Elsewhere each row's zone signals are solved together, and so are each
// site's gaps, which keeps a long outage at one site as easy as a short one.
class Preconditioner {
 public:
  explicit Preconditioner(const NormalEquations& equations);

  // The window ends with the last row that has been read.
  void focus(Range window);
  // Writes the window's part of `out`, and uses the lead() rows before it as scratch.
  void apply(const Vector& residual, Vector& out) const;
  // The squared size of the residual in those unknowns of `rows` that the next rows reach, each
  // against its own precision.
  double scaled_squares(Range rows, const Vector& residual) const;

 private:
  bool is_bare(Index row) const { return row >= std::max<Index>(window_.begin, 0) && bare_[row]; }
  Range gaps_of(Range rows) const;
  const Matrix& zone_inverse(Index row) const;
  double coupling(Index gap, Index earlier) const;
  void solve_sites(Vector& values) const;
  void sweep_back(Index row, Vector& values) const;
  void sweep_forward(Index row, Vector& values) const;

  const NormalEquations& equations_;
  const Evidence& evidence_;
  Range window_;
  std::vector<bool> bare_;
  Indices previous_;  // the same site's gap within the local lags before each gap, or -1
  Matrix bands_;      // for each gap, 1 / the Cholesky diagonal, then the entries of previous gaps
  Matrix unseen_inverse_;  // for zone signals that no site shows
  Matrix seen_inverse_;
};

}  // namespace msgm

#endif
