#ifndef MSGM_CORE_INFERENCE_SMOOTHER_H
#define MSGM_CORE_INFERENCE_SMOOTHER_H

#include "core/inference/filter.h"

namespace msgm {

// The posterior of one segment's unknowns: Appendix D's x-step, with gaps as further unknowns.
struct Smoothed {
  Matrix zones;  // row x zone
  Vector start;  // the ZoneSystem's state before the first row
  Vector gaps;   // in the order of Evidence::gaps()
  Matrix zone_variances;
  Vector gap_variances;
  double squares = 0;
  double log_determinant = 0;
};

constexpr Index kMostDoubles = 30'000'000;

// Filters forwards, then carries the later rows' information backwards. At most `most_doubles`
// of gains are held at a time; earlier ones are computed again from a saved filter.
Smoothed smooth(const Problem& problem, bool variances, Index most_doubles = kMostDoubles);

}  // namespace msgm

#endif
