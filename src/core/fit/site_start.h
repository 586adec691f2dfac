#ifndef MSGM_CORE_FIT_SITE_START_H
#define MSGM_CORE_FIT_SITE_START_H

#include "core/em/loop.h"
#include "core/fit/plan.h"

namespace msgm {

// Where the loop starts, and the weights of its penalties on the sites.
//
// Each site is regressed on its own lags, on its zone's last level and that level's forecast, and
// with a group penalty on its `candidates`' lags. This selects its neighbours. The present values
// of the zone are left out, for they would absorb the lead of one site over the rest. A zone's
// first signal is then the common part of what the local lags leave, scaled to unit variance.
//
// The memory that a zone's sites share may lie in the signal or in their local lags, and EM moves
// it only slowly. So each zone is started both ways, and keeps the more likely one.
struct Start {
  // Without kernels. `lead` is at least the longest lag of any.
  Start(const Panel& panel, const Plan& plan, const std::vector<Indices>& candidates, Index lead,
        const Session& session);

  Recipe recipe;
  State state;
};

}  // namespace msgm

#endif
