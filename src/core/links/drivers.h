#ifndef MSGM_CORE_LINKS_DRIVERS_H
#define MSGM_CORE_LINKS_DRIVERS_H

#include <optional>

#include "core/base/types.h"

namespace msgm {

// A first guess at a hidden series of unit variance that the zones share.
struct Driver {
  Vector correlations;  // with each zone's innovations
  double persistence = 0;
};

// From the leading factors of the zones' `residuals`, which are 0 in gaps: `wanted` of them, fewer
// than the zones, or those beyond chance in so many `rows`.
std::vector<Driver> find_drivers(const Matrix& residuals, double rows, std::optional<Index> wanted);

}  // namespace msgm

#endif
