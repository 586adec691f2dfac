#ifndef MSGM_CORE_EM_SITE_STEP_H
#define MSGM_CORE_EM_SITE_STEP_H

#include "core/em/signals.h"

namespace msgm {

struct SiteRules {
  std::vector<Indices> neighbours;  // whose lags each site's equation may have
  Vector neighbour_weights;         // each site's lambda2
  Matrix loading_weights;           // zone x site: lambda3, infinite where a loading must be 0
  Vector least_noise;
  bool fixed_noise = false;
  double tolerance = 0;  // the gain in log likelihood for each value that is worth an iteration
};

// The B and Z steps: each site's lags on its neighbours, then its loadings together with its own
// lags, and then its variance. Returns their penalties.
double update_sites(const Record& record, const Signals& signals, const SiteRules& rules,
                    Model& model, const Workers& workers);

// A site's equation from its `own` lag weights and its `neighbours`' `weights`, one after another.
Equation local_equation(Index site, const VectorView& own, const Indices& neighbours,
                        const VectorView& weights);

}  // namespace msgm

#endif
