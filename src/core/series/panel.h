#ifndef MSGM_CORE_SERIES_PANEL_H
#define MSGM_CORE_SERIES_PANEL_H

#include "core/base/types.h"

namespace msgm {

// A record as the estimator sees it.
struct Panel {
  MatrixView y;     // standardised and without its cycles; NaN in gaps and outside the segments
  Ranges segments;  // the model's lags do not reach from one into another
  // For zones and links: `y` without the cycles that find_cycles() shows, and with its shut-ins as
  // gaps. While no water moves, nothing is learnt of where it goes.
  MatrixView moving;
  MatrixView positions;   // a Euclidean row for each site, or no columns
  MatrixView magnitudes;  // each site's mean and standard deviation, in the user's units
  Vector cycles;          // the frequencies removed from `moving`, in cycles a row
};

// The sites of each zone, given each site's zone or -1.
inline std::vector<Indices> members_of(const Indices& labels, Index zones) {
  std::vector<Indices> members(zones);
  for (Index site = 0; site < count(labels); ++site) {
    if (labels[site] >= 0) members[labels[site]].push_back(site);
  }
  return members;
}

}  // namespace msgm

#endif
