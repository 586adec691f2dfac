#include "core/links/significance.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"

namespace msgm {

namespace {

// log((length / sqrt(pi)) (level / 2)^((freedom - 1) / 2) exp(-level / 2) / Gamma(freedom / 2)),
// for a process whose direction turns through the angle `length`. Below its mode it is held there.
double log_crossings(double level, Index freedom, double length) {
  const double half = as_real(freedom) / 2;
  level = std::max(level, as_real(freedom - 1)) + 1e-100;
  return std::log(length / std::sqrt(M_PI) / std::tgamma(half)) +
         (half - 0.5) * std::log(level / 2) - level / 2;
}

}  // namespace

double hump_log_p(const VectorView& z, const Shape& shape) {
  // Delay d gets the density c / (c + d)^2. Whole lags bound the turning of the narrowest shapes.
  const double share = tuning::kUsualDelay / std::pow(tuning::kUsualDelay + shape.centre, 2);
  const double turning = std::min(M_SQRT1_2 / shape.width, M_PI / 2);
  const double length = tuning::kWidthsSearched * turning / share / 2;
  const double signal = std::max(z[0], 0.0);
  const double alone = log_crossings(signal * signal, 1, length);
  if (z.size() == 1) return alone;
  const double together =
      signal > tuning::kLeastSignal ? log_crossings(z.squaredNorm(), z.size(), length) : alone;
  return M_LN2 + std::min(alone, together);
}

}  // namespace msgm
