#ifndef MSGM_CORE_INFERENCE_GAIN_H
#define MSGM_CORE_INFERENCE_GAIN_H

#include <memory>

#include "core/inference/measurement.h"

// The covariance side of the filter and the smoother, which does not depend on the data.

namespace msgm {

// One row's step of the mean:
//   innovation = whiten' z - observe' channels
//   next state = (kept state, factor f + slope channels) + update innovation
struct Gain {
  // Moves the state's `covariance` on by the row.
  Gain(std::shared_ptr<const Measurement> row, Matrix& covariance, const Workers& workers);

  Index doubles() const;
  // The covariance of the smoother's adjoint before the row, from that after it.
  Matrix step_back(const Matrix& adjoint) const;

  std::shared_ptr<const Measurement> measurement;
  Operator whiten;
  Operator observe;
  Operator update;
  Operator spread;  // the next state's covariance with the fresh unknowns
  double log_determinant = 0;
};

}  // namespace msgm

#endif
