#ifndef MSGM_CORE_SERIES_COMMON_LEVEL_H
#define MSGM_CORE_SERIES_COMMON_LEVEL_H

#include "core/base/types.h"

namespace msgm {

// What some standardised sites have in common: y[, site] is about slope * level.
struct CommonLevel {
  CommonLevel(const MatrixView& y, const Indices& sites);

  // The `member`th site's series, whose gaps follow the level, and its distance from that at their
  // ends.
  Vector fill(const VectorView& series, Index member) const;

  Vector level;  // NaN where none of them is observed
  Vector slopes;
};

}  // namespace msgm

#endif
