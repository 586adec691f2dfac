#ifndef MSGM_CORE_LINKS_VERDICTS_H
#define MSGM_CORE_LINKS_VERDICTS_H

#include "core/links/link_search.h"

namespace msgm {

// The zones along a path are seen through noise and gaps, so a path leaves a trace beside it, with
// the same delay. Marks as indirect the humps that are no stronger than such a trace could be,
// and the leads beside a path that were taken for shared forcing.
void mark_echoes(Links& links, const NodeSeries& series);

// Benjamini and Hochberg's procedure on the links whose status is `kept` so far, over the rules'
// hypotheses. Those that pass without showing transport become `shared`. Imposed links stay, but
// count as shown only if they pass.
void control_discoveries(Links& links, const SearchRules& rules);

// The transfer function follows every kept link to the end of its tail, so it has the last word. A
// link becomes `shared` if its gain there is not clear, or if its response is nearly all the
// receiver's reservoir, as that of a slow site to rain is. An `imposed` one only loses its time.
void confirm_links(Links& links, bool imposed);

}  // namespace msgm

#endif
