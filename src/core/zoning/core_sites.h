#ifndef MSGM_CORE_ZONING_CORE_SITES_H
#define MSGM_CORE_ZONING_CORE_SITES_H

#include "core/series/correlations.h"

namespace msgm {

// Correlations, and how far each is from chance.
struct Likenesses : Correlations {
  Likenesses(const MatrixView& a, const MatrixView& b, const Workers& workers);

  // Whether the largest of so many unrelated `pairs` rarely has so large a Fisher statistic.
  bool beyond_chance(Index i, Index j, Index pairs) const;

  Matrix samples;  // the independent rows that each is worth (Bartlett)
};

// The sites that are counted and clustered; all others then join the zone they follow best.
struct Core {
  // Those of the `sample` that correlate with another beyond chance, or the best so many that a
  // given number of `zones` (0 for none) is filled. See Whitened for `attainable`.
  Core(const Indices& sample, const Likenesses& among, const Matrix& attainable, Index zones);

  Indices sites;
  Vector loading;     // a site's correlation with the signal that it shares with its neighbours
  Matrix similarity;  // correlation between those signals, so free of each site's own noise
  Matrix weight;      // how well each similarity is known; 0 without shared rows
};

}  // namespace msgm

#endif
