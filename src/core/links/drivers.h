#ifndef MSGM_CORE_LINKS_DRIVERS_H
#define MSGM_CORE_LINKS_DRIVERS_H

#include <optional>

#include "core/base/types.h"

namespace msgm {

// A first guess at the hidden series that the zones share: zone x driver, the correlations with
// their innovations. They are the leading factors of the zones' `residuals`, which are 0 in gaps:
// `wanted` of them, fewer than the zones, or those beyond chance in so many `rows`.
Matrix find_drivers(const Matrix& residuals, double rows, std::optional<Index> wanted);

}  // namespace msgm

#endif
