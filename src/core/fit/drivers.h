#ifndef MSGM_CORE_FIT_DRIVERS_H
#define MSGM_CORE_FIT_DRIVERS_H

#include <optional>

#include "core/em/zone_moments.h"

namespace msgm {

// A first guess at a hidden series of unit variance that the zones share.
struct Driver {
  Vector gains;  // on each zone
  double persistence = 0;
};

// From the leading factors of the zones' innovations: `wanted` of them, or those beyond chance.
// What remove_drift() leaves of a shared random walk is faint in single rows, so under a `drift`
// the innovations' running means are examined too.
std::vector<Driver> find_drivers(const ZoneMoments& moments, std::optional<Index> wanted,
                                 double drift);

}  // namespace msgm

#endif
