#ifndef MSGM_CORE_LINKS_DRAINAGE_SEARCH_H
#define MSGM_CORE_LINKS_DRAINAGE_SEARCH_H

#include <functional>

#include "core/base/parallel.h"
#include "core/base/types.h"

namespace msgm::drainage {

// For each zone, the zone it drains into.
using Downstream = Indices;
constexpr Index kNowhere = -1;

// The worth of a set of zones, in rising order, draining straight into `zone`.
using InflowScore = std::function<double(Index zone, const Indices& inflows)>;

// A forest with a locally greatest sum of scores. `affinity` is symmetric: its maximum spanning
// tree is the start, and each zone's greatest entries are the zones it may move to.
Downstream search_forest(const Matrix& affinity, const InflowScore& score, const Workers& workers);

Index outlet_of(const Downstream& downstream, Index zone);

}  // namespace msgm::drainage

#endif
