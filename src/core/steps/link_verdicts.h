#ifndef MSGM_CORE_STEPS_LINK_VERDICTS_H
#define MSGM_CORE_STEPS_LINK_VERDICTS_H

#include "core/steps/link_search.h"

namespace msgm {

// Keeps the links that pass Benjamini and Hochberg's procedure, those from zones and those from
// inputs apart, and then marks the ones that only echo a path through another zone.
void give_verdicts(LinkTests& tests, const SearchRules& rules);

}  // namespace msgm

#endif
