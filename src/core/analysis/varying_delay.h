#ifndef MSGM_CORE_ANALYSIS_VARYING_DELAY_H
#define MSGM_CORE_ANALYSIS_VARYING_DELAY_H

#include "core/base/types.h"

namespace msgm {

// One link into a receiver. What leaves in row s arrives after
//   exp(design[s] . logs) - 1/2
// rows, never before what left earlier. It is then spread by a Gaussian of this `width`, and passes
// a reservoir with this `memory`.
struct Reach {
  Vector sender;  // NaN in gaps
  Matrix design;
  Vector logs;
  double width = 1;
  double memory = 0;
  // Written by the fit:
  double gain = 0;
  Matrix covariance{};  // of the gain, the logs, the log width and the memory
};

// A start for a reach whose design is 1, a normal score of the sender's level, and further terms.
// It is the curve  delay = middle exp(slope score),  with `middle` within `delays`, along which the
// two series' innovations correlate most. Its `score` is a standard one, and 0 without a dead time.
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
