#ifndef MSGM_CORE_RESPONSES_SOIL_H
#define MSGM_CORE_RESPONSES_SOIL_H

#include "core/base/types.h"

namespace msgm {

// A soil store that turns rain and potential evaporation into recharge. With w its water as a share
// of `capacity`, each step
//   recharge = rain w^2,   and the store gains  rain - recharge - demand evaporation w.
// So rain on a dry soil recharges little. It starts half full.
struct Soil {
  Index rain = 0;
  Index evaporation = 0;
  double capacity = 1;  // in the rain's units
  double demand = 1;    // from the evaporation's units to those
  double centre = 0;    // the mean recharge of the fitted record

  Vector recharge(const MatrixView& inputs) const;
  // The further recharge at each lag after one more unit of `input`, on average over the record.
  Vector marginal(const MatrixView& inputs, Index input) const;
};

}  // namespace msgm

#endif
