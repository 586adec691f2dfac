#ifndef MSGM_CORE_ZONING_CORE_SITES_H
#define MSGM_CORE_ZONING_CORE_SITES_H

#include "core/zoning/correlations.h"

namespace msgm::start {

// The sites that are counted and clustered; all others then join the zone they follow best.
struct Core {
  Index size() const { return count(sites); }

  Indices sites;
  Vector loading;     // a site's correlation with the signal that it shares with its neighbours
  Matrix similarity;  // correlation between those signals, so free of each site's own noise
  Matrix weight;      // how well each similarity is known; 0 without shared rows
};

// The sample's sites that correlate with another beyond chance, or the best so many that a
// given number of `zones` (0 for none) is filled.
Core find_core(const Indices& sample, const Correlations& correlations, Index zones);

}  // namespace msgm::start

#endif
