#include "core/model/shape.h"

#include <algorithm>
#include <cmath>

namespace msgm {

Vector Shape::over(Range lags) const {
  Vector values(lags.size());
  for (Index i = 0; i < lags.size(); ++i) {
    const double offset = (as_real(lags.begin + i) - centre) / width;
    values[i] = std::exp(-std::min(offset * offset, 200.0) / 2);
  }
  return values.normalized();
}

// Real kernels have a longer tail after their peak than before it.
Range Shape::support(Range lags) const {
  return {
      std::clamp(static_cast<Index>(std::ceil(centre - 3 * width - 1)), lags.begin, lags.end - 1),
      std::min(lags.end, static_cast<Index>(centre + 4 * width + 3))};
}

Equation kernel_terms(Index from, Index first, const VectorView& kernel) {
  Equation terms;
  for (Index i = 0; i < kernel.size(); ++i) {
    if (kernel[i] != 0) terms.push_back({from, first + i, kernel[i]});
  }
  return terms;
}

}  // namespace msgm
