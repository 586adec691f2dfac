#ifndef MSGM_CORE_ANALYSIS_RECONSTRUCTION_FILTER_H
#define MSGM_CORE_ANALYSIS_RECONSTRUCTION_FILTER_H

#include "core/base/parallel.h"
#include "core/model/model.h"

namespace msgm {

// The reconstruction's preconditioner. Its curvature in the zone signals is nearly block Toeplitz,
// and varies over frequencies by as much as the series are persistent. This is the short causal
// filter F that flattens it best, so that F F' is close to its inverse.
class ReconstructionFilter {
 public:
  // `precision` weighs the zones' innovations, and `observed` is each site's share of the `rows`.
  ReconstructionFilter(const Model& model, const Matrix& precision, const Vector& observed,
                       Index rows, const Workers& workers);

  Matrix apply(const MatrixView& signals) const;  // F F' signals
  // Each zone's curvature in a row that only the prior reaches.
  const Vector& prior_curvature() const { return prior_curvature_; }

 private:
  std::vector<Matrix> taps_;
  Vector prior_curvature_;
};

}  // namespace msgm

#endif
