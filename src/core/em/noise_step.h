#ifndef MSGM_CORE_EM_NOISE_STEP_H
#define MSGM_CORE_EM_NOISE_STEP_H

#include "core/em/zone_step.h"

// The loop takes all noises as independent. These add their correlations, from its residuals, and
// change no weight. If the weights were `damped` after the loop, the variances grow by that misfit.
namespace msgm {

// The full covariance of the first so many `zones`, which are not drivers.
void correlate_zones(Model& model, Index zones, const NodeMoments& moments, bool damped);

// Each site's regression on those of its `neighbours` that have a lower index.
void correlate_sites(Model& model, const Panel& panel, const Record& record, const Signals& signals,
                     const std::vector<Indices>& neighbours, double tolerance, bool damped,
                     const Workers& workers);

}  // namespace msgm

#endif
