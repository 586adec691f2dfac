#ifndef MSGM_CORE_FIT_SITE_START_H
#define MSGM_CORE_FIT_SITE_START_H

#include "core/em/site_step.h"
#include "core/fit/plan.h"

namespace msgm {

// The sites' side of the loop's start.
//
// Each site is regressed on its own lags, on its zone's level a row earlier, and with a group
// penalty on its `candidates`' lags. This selects its neighbours. The present values of the zone
// are left out, for they would absorb the lead of one site over the rest. A zone's first signal is
// then the common part of what the local lags leave, scaled to unit variance.
//
// The memory that a zone's sites share may lie in the signal or in their local lags, and EM moves
// it only slowly. So each zone is started both ways, and keeps the more likely one.
struct SiteStart {
  SiteStart(const Panel& panel, const Plan& plan, const std::vector<Indices>& candidates,
            const Workers& workers);

  Record record;
  Matrix signals;
  std::vector<Vector> informed;  // for each zone, 1 where a site of it is observed; or empty
  Model model;                   // its local graph, loadings and site variances
  std::vector<Indices> neighbours;
  Vector thresholds;  // at which they were selected, in standard errors
  Vector variances;   // of what the local lags leave at each site
};

}  // namespace msgm

#endif
