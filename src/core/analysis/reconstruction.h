#ifndef MSGM_CORE_ANALYSIS_RECONSTRUCTION_H
#define MSGM_CORE_ANALYSIS_RECONSTRUCTION_H

#include "core/base/parallel.h"
#include "core/model/model.h"

namespace msgm {

struct Reconstruction {
  Matrix sites;
  Matrix zones;
  Index iterations = 0;
  double constraint = 0;  // its residual under the next update of x, relative to |y|
  double optimality = 0;  // the preconditioned gradient's norm, relative to |y|
  bool converged = false;
};

// Appendix G. Minimises |fit - y|^2 over the observed cells, plus the mean site noise times the
// zones' prior squares, subject to fit = local(fit) + loadings x after the first `local_lags` rows.
// Those rows are free, and a gap in them counts as 0. `drive` is input_drive().
//
// Dual ascent takes the multipliers eta from the misfit, and x from L'L x = loadings' eta. Here
// triangular sweeps precondition the multipliers, so that every iterate obeys the recursion, and a
// ReconstructionFilter preconditions x. Successive directions are made conjugate, and the step is
// the inverse of the operator's norm along each. In x, that is conjugate gradients.
Reconstruction reconstruct(const Model& model, const MatrixView& y, const MatrixView& drive,
                           double tolerance, Index most_iterations, const Workers& workers);

}  // namespace msgm

#endif
