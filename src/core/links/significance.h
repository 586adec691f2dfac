#ifndef MSGM_CORE_LINKS_SIGNIFICANCE_H
#define MSGM_CORE_LINKS_SIGNIFICANCE_H

#include "core/model/shape.h"

namespace msgm {

// The log p-value, not bounded at 0, of an unlinked pair's best Gaussian kernel. `z` has its
// standard scores in the receiver's innovations, and then in each pattern. The first must be
// positive.
//
// It is Rice's bound on a chi-squared process crossing that level, with each delay given a fixed
// share of the error rate. So it does not depend on how many lags are searched. The level's score
// alone and all the scores together are tried, and share the error rate equally.
double hump_log_p(const VectorView& z, const Shape& shape);

}  // namespace msgm

#endif
