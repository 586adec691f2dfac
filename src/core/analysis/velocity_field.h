#ifndef MSGM_CORE_ANALYSIS_VELOCITY_FIELD_H
#define MSGM_CORE_ANALYSIS_VELOCITY_FIELD_H

#include <complex>

#include "core/base/types.h"

namespace msgm {

using Planar = std::complex<double>;

// A noisy measurement of the velocity at `offset` from the point of interest.
struct Drift {
  Planar offset;
  Planar velocity;
  double noise = 1;  // its variance, relative to that of the field's fine structure
};

// The velocity at offset 0, by kriging about the drifts' weighted mean. The prior field has no
// divergence, and is the sum of a fine part of correlation length `reach` and a broad part.
// There must be at least one drift.
Planar krige_velocity(const std::vector<Drift>& drifts, double reach);

}  // namespace msgm

#endif
