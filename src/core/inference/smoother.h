#ifndef MSGM_CORE_INFERENCE_SMOOTHER_H
#define MSGM_CORE_INFERENCE_SMOOTHER_H

#include "core/inference/filter.h"

namespace msgm {

constexpr Index kMostDoubles = 30'000'000;

struct SmootherOptions {
  bool variances = false;
  double steady = kExactlySteady;
  // At most this many numbers of the gains are held at a time. Earlier ones are computed again.
  Index most_doubles = kMostDoubles;
  Range scored{0, std::numeric_limits<Index>::max()};
};

struct Smoothed : Posterior {
  // As in Filter, for the `scored` rows given those before them.
  double squares = 0;
  double log_determinant = 0;
};

// Appendix D's x-step, with gaps as further unknowns. It filters forwards, and then carries the
// later rows' information backwards.
Smoothed smooth(const Problem& problem, const SmootherOptions& options);

}  // namespace msgm

#endif
