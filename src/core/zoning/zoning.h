#ifndef MSGM_CORE_ZONING_ZONING_H
#define MSGM_CORE_ZONING_ZONING_H

#include <cstdint>

#include "core/zoning/zone_count.h"

// The zones that a fit starts from, and their number.
namespace msgm::start {

struct Options {
  Index zones = 0;      // at most the number of sites; 0 to choose
  bool random = false;  // one K-means from uniformly random centroids (Appendix F)
  std::uint64_t seed = 0;
};

struct Zoning {
  Indices zone;     // numbered by falling size, none empty; -1 for a site that is only noise
  Indices initial;  // the K-means labels before refinement, for every site
  ZoneCount count;
  Matrix embedding;  // a row for each site, near those it correlates with most
};

// Counts and clusters the first several hundred sites, which must come in an arbitrary order, and
// then gives each site the zone it follows best.
Zoning find_zones(const MatrixView& series, const Options& options, const Workers& workers);

}  // namespace msgm::start

#endif
