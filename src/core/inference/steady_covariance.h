#ifndef MSGM_CORE_INFERENCE_STEADY_COVARIANCE_H
#define MSGM_CORE_INFERENCE_STEADY_COVARIANCE_H

#include "core/base/parallel.h"
#include "core/model/model.h"

namespace msgm {

// The posterior covariance of the zone signals far from a segment's ends, when every row brings
// the same `information` on them. Column `lag` holds the K x K matrix Cov(x[t], x[t - lag]). It
// is the inverse of the x-step's block Toeplitz matrix, taken frequency by frequency.
Matrix steady_covariance(const Model& model, const Matrix& information, Index max_lag,
                         const Workers& workers);

}  // namespace msgm

#endif
