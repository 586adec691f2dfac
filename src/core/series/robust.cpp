#include "core/series/robust.h"

#include <cmath>

#include "core/base/tuning.h"

namespace msgm {

double robust_scale(const VectorView& values, double observed) {
  const double unit = std::sqrt(M_PI / 2) / std::max(observed, 1.0);
  double scale = unit * values.cwiseAbs().sum();
  for (int pass = 0; pass < 2; ++pass)
    scale = unit * values.cwiseAbs().cwiseMin(tuning::kTrim * scale).sum();
  return scale;
}

double winsorise(Eigen::Ref<Vector> values, double observed, double clip) {
  const double before = values.squaredNorm();
  if (std::isinf(clip) || before == 0) return 1;
  const double limit = clip * robust_scale(values, observed);
  values = values.cwiseMin(limit).cwiseMax(-limit);
  return values.squaredNorm() / before;
}

}  // namespace msgm
