#ifndef MSGM_CORE_EM_DRIFT_H
#define MSGM_CORE_EM_DRIFT_H

#include "core/base/types.h"

namespace msgm {

// Trends, random walks and cycles too long to be seen repeating make every zone foretell every
// other. Taking each series' exponentially weighted past mean from it removes them, and as one
// causal filter on all series it leaves the kernels between them unchanged. `rate` is the weight
// of the newest value.

// Filters the leading columns of `series`, as many as `informed` has. Rows where that is 0
// neither move the mean nor keep a value.
void remove_drift(MatrixSpan series, const MatrixView& informed, const Ranges& segments,
                  double rate);

// The rate that lets short autoregressions predict `signals` best, or 0 if none helps clearly.
double choose_drift_rate(const MatrixView& signals, const MatrixView& informed,
                         const Ranges& segments);

}  // namespace msgm

#endif
