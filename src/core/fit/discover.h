#ifndef MSGM_CORE_FIT_DISCOVER_H
#define MSGM_CORE_FIT_DISCOVER_H

#include "core/fit/plan.h"
#include "core/links/link.h"

namespace msgm {

// What the record shows of the network, before any model is trained.
struct Structure {
  Links links;     // for every candidate pair of zones
  Matrix drivers;  // see find_drivers()
  Vector clipped;  // see NodeSeries
  Indices twin;    // see NodeSeries
};

// Tests the links, and measures the travel times of those kept.
Structure discover(const Panel& panel, const Plan& plan, const Workers& workers);

// The same for `links` that were selected otherwise: it only measures their travel times.
Structure describe(const Panel& panel, const Plan& plan, Links links, const Workers& workers);

}  // namespace msgm

#endif
