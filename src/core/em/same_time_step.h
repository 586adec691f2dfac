#ifndef MSGM_CORE_EM_SAME_TIME_STEP_H
#define MSGM_CORE_EM_SAME_TIME_STEP_H

#include "core/em/signals.h"

namespace msgm {

// Fits the same-time links of the site noise: each site's residual on those of its neighbours of
// lower index. The site variances, which must be the marginal ones, become what is left.
void fit_same_time(const Record& record, const Signals& signals,
                   const std::vector<Indices>& neighbours, Model& model, const Workers& workers);

}  // namespace msgm

#endif
