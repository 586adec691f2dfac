#ifndef MSGM_CORE_ANALYSIS_VARYING_DELAY_H
#define MSGM_CORE_ANALYSIS_VARYING_DELAY_H

#include "core/analysis/reach.h"

namespace msgm {

// A start for a reach whose design is 1, a normal score of the sender's level, and further terms.
// It is the curve  delay = middle exp(slope score),  with `middle` within `delays`, along which the
// two series' innovations correlate most. Its `score` is a standard one, and 0 without a dead time.
// With a design of 1 alone, the slope is 0.
struct Curve {
  double middle = 0;
  double slope = 0;
  double score = 0;
};
Curve seek_curve(const VectorView& receiver, const Reach& reach, Range delays);

// Fits  receiver = sum over reaches of gain * what arrives + waves + autoregressive noise
// and beside each long reach its sender at the same time, which stands for shared forcing,
// by Gauss-Newton steps from the reaches' values. A row weighs by the inverse of the noise's local
// variance, so that low flows count as much as floods.
void fit_varying_delays(const VectorView& receiver, const MatrixView& waves,
                        std::vector<Reach>& reaches);

}  // namespace msgm

#endif
