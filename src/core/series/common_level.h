#ifndef MSGM_CORE_SERIES_COMMON_LEVEL_H
#define MSGM_CORE_SERIES_COMMON_LEVEL_H

#include "core/base/types.h"

namespace msgm {

// What some standardised sites have in common: y[, site] is about slope * level.
struct CommonLevel {
  CommonLevel(const MatrixView& y, const Indices& sites);

  Vector level;  // NaN where none of them is observed
  Vector slopes;
};

}  // namespace msgm

#endif
