#ifndef MSGM_CORE_INFERENCE_GAIN_H
#define MSGM_CORE_INFERENCE_GAIN_H

#include <memory>

#include "core/base/operator.h"
#include "core/inference/evidence.h"

// The filter's covariance side, which depends on where the gaps are but not on the data.
// The state is the ZoneSystem's, followed by the gaps that local lags still reach, oldest first.

namespace msgm {

// One row's site equations, reduced. The active unknowns are the row's zone signals and the gaps
// carried from earlier rows; the row's own gaps are fresh.
struct Measurement {
  Measurement(const Evidence& evidence, const ZoneSystem& zones, Index row);

  Indices active;  // places in the state
  Index fresh;
  Index expired;  // carried gaps that leave the state after this row
  // reduce' * information = (c, f), where c = observe' * active + white noise, and
  // fresh = fresh_factor * (f + white noise) - fresh_slope * active.
  Operator reduce;
  Matrix observe;
  Operator fresh_factor;
  Operator fresh_slope;
  double log_determinant;
};

struct Gain {
  std::shared_ptr<const Measurement> measurement;
  Operator whiten;  // innovation = whiten' * c - observe' * active
  Operator observe;
  Operator update;  // state += update * innovation
  Indices outputs;  // places of the zone signals and fresh gaps in the new state
  Operator spread;  // the new state's covariance with them
  double log_determinant = 0;

  Index doubles() const;
};

// Moves the state's covariance on by one row.
Gain advance_covariance(Matrix& covariance, const ZoneSystem& zones,
                        std::shared_ptr<const Measurement> measurement, const Workers& workers);

// The places of the state that stay after a row, of `size` in all.
Indices kept_places(const ZoneSystem& zones, const Measurement& measurement, Index size);

}  // namespace msgm

#endif
