#ifndef MSGM_CORE_LINKS_NODE_SERIES_H
#define MSGM_CORE_LINKS_NODE_SERIES_H

#include "core/base/parallel.h"
#include "core/links/scan.h"
#include "core/series/panel.h"

namespace msgm {

// What the search for links sees of each zone.
//
// A zone's innovations are what its own past leaves unexplained, winsorised so that floods do not
// decide the links. It also has patterns: the leading contrasts between its sites. Transport
// enters a real zone at one side, and stands out from them far more clearly than from the zone's
// level, which the zone's own sources dominate.
struct NodeSeries {
  NodeSeries(const Panel& panel, const Indices& labels, Index zones, Index longest_lag, double clip,
             const Workers& workers);

  Range rows() const { return {lead, lead + levels.rows()}; }

  Index zones;
  Index lead;        // the rows of zeros before and after the innovations
  Matrix levels;     // NaN in gaps
  Vector observed;   // the number of rows
  Indices spacings;  // see usual_spacing()
  std::vector<Vector>
      masks;  // 1 where the zone is observed and 0 elsewhere, or empty if it always is
  // Of each zone: its innovations, and then those of its patterns. They are uncorrelated, have unit
  // variance over the observed rows, and are 0 in gaps. A series without noise has only zeros.
  std::vector<Matrix> innovations;
  Vector total;  // of all zones' innovations
  // An exponentially weighted mean of that. It shows a slow forcing better than one zone's past
  // does. What is left of that correlates all pairs at all lags.
  Vector slow;
  Vector clipped;          // the share of each zone's innovation variance that winsorising cut
  Pyramid pyramid{{}, 0};  // of the innovations without the patterns
  Indices twin;  // for each zone, an earlier one that is the same series but for noise, or -1
};

}  // namespace msgm

#endif
