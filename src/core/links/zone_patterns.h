#ifndef MSGM_CORE_LINKS_ZONE_PATTERNS_H
#define MSGM_CORE_LINKS_ZONE_PATTERNS_H

#include "core/em/signals.h"

namespace msgm {

// What differs between a zone's sites: the leading principal components of their residuals.
// Transport enters a real zone at one side, where it stands out from these patterns far more
// clearly than from the zone's signal, which the zone's own sources dominate. A zone whose sites
// have independent noise has no patterns.
struct ZonePatterns {
  // At most `most` for each zone. `labels` are the sites' zones.
  ZonePatterns(const Record& record, const Model& model, const Signals& signals,
               const Indices& labels, Index zones, Index most, const Workers& workers);

  Matrix series;
  Indices zone;           // of each column
  Index plain_zones = 0;  // those with enough sites to show patterns, and none
};

}  // namespace msgm

#endif
