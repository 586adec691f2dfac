#ifndef MSGM_CORE_ZONING_WHITEN_H
#define MSGM_CORE_ZONING_WHITEN_H

#include "core/base/draws.h"
#include "core/base/parallel.h"

namespace msgm {

// Each site's AR(1) innovations, clipped and then lightly smoothed. Whitening removes the
// correlation that slow links and trends put between zones; smoothing keeps together the sites of
// one zone that respond a step or two apart. Of a long record it takes evenly spread row blocks,
// and in one that is read every few rows each value holds until the next.
struct Whitened {
  Whitened(const MatrixView& series, const Ranges& segments, const Workers& workers);

  // The correlations that `sites` would show if one signal drove them all. Those of sites that are
  // read in turn, or one of them rarely, are below 1.
  Matrix attainable(const MatrixView& series, const Indices& sites, Draws& draws,
                    const Workers& workers) const;

  Vector spacings;    // the usual step between each site's readings, in rows
  Index spacing = 1;  // that of the best-read quarter of the sites
  Ranges blocks;
  Matrix values;  // at unit variance, with NaN in gaps
};

}  // namespace msgm

#endif
