#ifndef MSGM_CORE_LINKS_VERDICTS_H
#define MSGM_CORE_LINKS_VERDICTS_H

#include "core/links/link.h"
#include "core/links/node_series.h"

namespace msgm {

// The zones along a path are seen through noise and gaps, so a path leaves a trace beside it, with
// the same delay. Marks as indirect the humps that are no stronger than such a trace could be,
// and the leads beside a path that were taken for shared forcing.
// In a `forest` that concerns only the inputs.
void mark_echoes(const std::vector<Link*>& humps, const NodeSeries& series, bool forest);

// Benjamini and Hochberg's procedure on the links whose status is `kept` so far, over all ordered
// pairs of zones, and apart from them over the inputs. Those that pass without showing transport
// become `shared`. The links of a `forest` stay, but count as shown only if they pass.
void control_discoveries(Links& links, Index zones, double fdr, bool forest);

}  // namespace msgm

#endif
