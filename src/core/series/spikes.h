#ifndef MSGM_CORE_SERIES_SPIKES_H
#define MSGM_CORE_SERIES_SPIKES_H

#include "core/base/types.h"

namespace msgm {

// What a site's readings do, apart from lone ones that stand far out from those around them.
struct Habits {
  explicit Habits(const VectorView& series);
  Habits(double low, double high, double jump) : low(low), high(high), jump(jump) {}

  double low = -kInfinity;
  double high = kInfinity;
  double jump = kInfinity;  // the greatest change from one reading to the next
  // The readings that are over twice the mean, or twice a recent one. A quantity that is free to
  // do so would go below 0 about as often.
  double doublings = 0;
};

// A reading in `row` that is not believed, and the last one that was.
struct Spike {
  Index row = 0;
  double before = 0;
};

// The readings that leave the site's range by a jump several times its greatest, and its recent
// ones. The next reading
// that stays out there is believed, unless it only repeats the first. No later reading is used.
std::vector<Spike> find_spikes(const VectorView& series, const Habits& habits);

}  // namespace msgm

#endif
