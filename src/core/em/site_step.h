#ifndef MSGM_CORE_EM_SITE_STEP_H
#define MSGM_CORE_EM_SITE_STEP_H

#include "core/em/signals.h"

namespace msgm {

// The Z step: each site's loadings together with its own lags, and its noise variance. Links from
// other sites stay as they are.
struct SiteStep {
  Matrix weights;  // zone x site: each loading's L1 weight, infinite where it must be 0
  Vector least_noise;
  bool estimate_noise = true;

  // Returns the mean squared residual.
  double run(const Record& record, const Signals& signals, Model& model,
             const Workers& workers) const;
  double penalty(const Model& model) const;
};

// A regression's Gram matrix with the variables `fixed` regressed out of the `rest`.
struct Partialled {
  Partialled(const Matrix& gram, const Indices& fixed, const Indices& rest, double ridge);

  Matrix slopes;  // fixed x rest
  Matrix gram;    // of the rest
};

// A series regressed on its own lags 1 to `lags` over `rows`.
Partialled autoregress(const VectorView& series, Index lags, const Ranges& rows);

// The terms that weigh lags 1, 2, ... of one series by `kernel`.
void append_kernel(Equation& equation, Index from, const VectorView& kernel);

}  // namespace msgm

#endif
