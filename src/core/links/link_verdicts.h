#ifndef MSGM_CORE_LINKS_LINK_VERDICTS_H
#define MSGM_CORE_LINKS_LINK_VERDICTS_H

#include "core/links/link_search.h"

namespace msgm {

// Keeps the links that pass Benjamini and Hochberg's procedure, those from zones and those from
// inputs apart, and then marks the ones that only echo a much stronger path. The links of a forest
// were chosen together, so each of its trees is kept whole if any of its links passes.
void give_verdicts(LinkTests& tests, const SearchRules& rules);

// The kept input links among `tests` that arrive as they would by entering another zone and
// following the links kept in `transport`. They are returned marked as indirect.
LinkTests relayed_inputs(const LinkTests& tests, const LinkTests& transport, const Nodes& nodes);

}  // namespace msgm

#endif
