#ifndef MSGM_CORE_ZONING_WHITEN_H
#define MSGM_CORE_ZONING_WHITEN_H

#include "core/zoning/correlations.h"

namespace msgm::start {

// Each site's AR(1) innovations, clipped and then lightly smoothed. Whitening removes the
// correlation that slow links and trends put between zones; smoothing keeps together the sites of
// one zone that respond a step or two apart. Of a long record it takes evenly spread row blocks,
// and of one that is read every few rows it takes those.
Panel whiten(const MatrixView& series, const Workers& workers);

}  // namespace msgm::start

#endif
