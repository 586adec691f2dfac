#ifndef MSGM_CORE_LINKS_DRAINAGE_SEARCH_H
#define MSGM_CORE_LINKS_DRAINAGE_SEARCH_H

#include <functional>

#include "core/base/types.h"

namespace msgm {

// For each zone, the zone it drains into, or -1 at an outlet.
using Downstream = Indices;

// The worth of a set of zones draining straight into `zone`.
using InflowScore = std::function<double(Index zone, const Indices& inflows)>;

// A forest with a locally greatest sum of scores. It starts with the links that have most
// `evidence` (from x to) and close no cycle.
Downstream search_forest(const Matrix& evidence, const InflowScore& score);

Index outlet_of(const Downstream& downstream, Index zone);

}  // namespace msgm

#endif
