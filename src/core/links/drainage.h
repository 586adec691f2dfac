#ifndef MSGM_CORE_LINKS_DRAINAGE_H
#define MSGM_CORE_LINKS_DRAINAGE_H

#include <optional>

#include "core/base/parallel.h"
#include "core/base/types.h"

// The drainage forest of a set of zones: each drains into at most one other, with no cycles.
//
// A forest's score is its Gaussian log-likelihood a step: each zone's rises are regressed on their
// own past and on all the zones that drain into it, around each one's delay. No lag is negative, so
// a delay of less than a step still sets the direction; and inflows add up, so two tributaries that
// share their rain are told from a chain. What each inflow adds is discounted by distance, when it
// arrives too early for that distance, and when it lags where it should lead. A local search climbs
// from the maximum spanning tree.
//
// A shared driver correlates zones equally at positive and negative lags, and transport does not.
// So a link is kept if its source leads significantly, or if most zones of its river lead some
// other.
namespace msgm {

struct DrainageLink {
  Index from = 0;
  Index to = 0;
  Index lag = 0;  // of the peak correlation
};

// `positions` has a row for each column of `signals`, and no columns if they are unknown. Without
// `max_lag`, the lags searched grow with the delays found.
std::vector<DrainageLink> drainage_forest(const MatrixView& signals, const MatrixView& positions,
                                          std::optional<Index> max_lag, const Workers& workers);

}  // namespace msgm

#endif
