#ifndef MSGM_CORE_RESPONSES_ALLOCATION_H
#define MSGM_CORE_RESPONSES_ALLOCATION_H

#include "core/responses/response.h"

namespace msgm {

// Moves the gains, at their kernels' shapes, to the most likely ones that are not below 0 and sum
// to at most 1 for each input over all sites. A part whose gain is then 0 stays, with that gain.
void allocate_gains(std::vector<SiteResponse>& responses, Index inputs);

}  // namespace msgm

#endif
