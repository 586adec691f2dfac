#ifndef MSGM_CORE_SERIES_ROBUST_H
#define MSGM_CORE_SERIES_ROBUST_H

#include "core/base/types.h"

namespace msgm {

// The value that so great a `share` of them, below 1, come before.
template <typename Values>
auto quantile(Values values, double share) {
  const auto place = values.data() + static_cast<Index>(share * as_real(values.size()));
  std::nth_element(values.data(), place, values.data() + values.size());
  return *place;
}

// The standard deviation of Gaussian values about 0, which a few outliers do not move: the mean
// size, twice winsorised. It is smooth in the data. `values` are 0 outside the `observed` rows.
double robust_scale(const VectorView& values, double observed);

// Cuts the values back to `clip` robust standard deviations, which may be infinite. Returns the
// share of their squares that is left.
double winsorise(Eigen::Ref<Vector> values, double observed, double clip);

}  // namespace msgm

#endif
