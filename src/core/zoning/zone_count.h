#ifndef MSGM_CORE_ZONING_ZONE_COUNT_H
#define MSGM_CORE_ZONING_ZONE_COUNT_H

#include "core/zoning/core_sites.h"

namespace msgm {

enum class CountRule {
  kGiven,
  kUnrelated,  // no two sites correlate beyond chance
  kGap,        // similarity drops sharply between groups
  kLevel,      // no such drop: groups are joined down to a fixed similarity
  kLimit       // as kLevel, but that would leave too many
};

struct ZoneCount {
  Index zones = 1;
  CountRule rule = CountRule::kGiven;
  double within = 0;   // the weakest average similarity that joins two groups into a zone
  double between = 0;  // the strongest between two zones
};

// Joins the core's sites by average linkage and stops where similarity drops most. A driver that
// all zones share lifts the level between them but leaves the drop, so it does not hide them.
// Without a drop, zones number at most sqrt(sites / 2) and rows / 20.
ZoneCount count_zones(const Core& core, Index sites, Index rows);

}  // namespace msgm

#endif
