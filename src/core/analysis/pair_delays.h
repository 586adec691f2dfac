#ifndef MSGM_CORE_ANALYSIS_PAIR_DELAYS_H
#define MSGM_CORE_ANALYSIS_PAIR_DELAYS_H

#include "core/base/parallel.h"

namespace msgm {

// For each site and each of its `others`, the lag at which the other's innovations follow its own
// best, to a fraction of a row. A matrix has a row for each site.
struct PairDelays {
  Matrix lag;
  Matrix correlation;  // at that lag; 0 if the peak is beyond the lags searched
};
PairDelays pair_delays(const MatrixView& y, const std::vector<Indices>& others,
                       const Workers& workers);

}  // namespace msgm

#endif
