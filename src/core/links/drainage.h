#ifndef MSGM_CORE_LINKS_DRAINAGE_H
#define MSGM_CORE_LINKS_DRAINAGE_H

#include <optional>

#include "core/base/parallel.h"
#include "core/links/link.h"

// The drainage forest of a set of zones: each drains into at most one other, with no cycles.
//
// A forest's probability is proportional to the product of its links' odds against being an outlet.
// A link's log odds are linear in what a hydrologist would look at: how alike the two gauges' rises
// are, which leads, how far apart they lie, whether another gauge lies between them, and for
// discharges whether the flow grows and how near the reach a tributary lies. The weights are in
// tuning.h.
namespace msgm {

struct Gauges {
  MatrixView levels;  // NaN in gaps
  Matrix positions;   // a row for each zone, or no columns
  Matrix magnitudes;  // a row for each zone: its mean and standard deviation in the user's units
};

struct Drainage {
  // The most probable forest, less any tree in which no gauge leads another: a driver that acts on
  // all gauges at once correlates them equally at positive and negative lags.
  Links links;
  Matrix evidence;  // from x to: the log odds that the link is in the forest
};

// If the two ends of each link are `known`, those are the links, with the delays that they show.
Drainage find_drainage(const Gauges& gauges, const std::optional<std::vector<Indices>>& known,
                       const Workers& workers);

}  // namespace msgm

#endif
