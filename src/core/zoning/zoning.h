#ifndef MSGM_CORE_ZONING_ZONING_H
#define MSGM_CORE_ZONING_ZONING_H

#include "core/base/draws.h"
#include "core/zoning/zone_count.h"

namespace msgm {

// The zones that a fit starts from, and their number.
struct Zoning {
  Indices zone;     // none is empty; -1 for a site that is only noise
  Indices initial;  // the same from the K-means labels before refinement
  ZoneCount count;
  Matrix embedding;  // if asked for, a row for each site, near those it correlates with most
};

// Counts and clusters the first several hundred sites, which must come in an arbitrary order, and
// then gives each other site the zone it follows best. `zones` is at most the number of sites, or 0
// to choose. A `random` start is that of Appendix F.
Zoning find_zones(const MatrixView& series, const Ranges& segments, Index zones, bool random,
                  bool embeds, Draws draws, const Workers& workers);

}  // namespace msgm

#endif
