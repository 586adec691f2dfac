#include "core/links/drivers.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/base/tuning.h"
#include "core/series/correlations.h"

namespace msgm {

Matrix find_drivers(const Matrix& residuals, double rows, std::optional<Index> wanted) {
  const Index zones = residuals.cols();
  // A factor needs three zones to be told from their own noise.
  const Index most = wanted.value_or((zones + 1) / 3);
  if (most == 0) return {};
  Matrix correlations = Correlations(residuals, residuals, {}).value;
  correlations.diagonal().setZero();
  const auto [values, vectors] = symmetric_eigen(correlations);
  // Among independent zones the largest eigenvalue is about 2 sqrt(zones / rows).
  const double chance = tuning::kDriverEdge * std::sqrt(as_real(zones) / rows);
  Matrix drivers = vectors.leftCols(wanted ? most : (values.head(most).array() > chance).count());
  Vector left = Vector::Ones(zones);
  for (Index d = 0; d < drivers.cols(); ++d) {
    // No driver takes more than half of what the earlier ones leave, or EM could not move it.
    const Vector limit = (left / 2).cwiseSqrt();
    const double size = std::copysign(std::sqrt(std::max(values[d], chance)), drivers.col(d).sum());
    drivers.col(d) = (size * drivers.col(d)).cwiseMin(limit).cwiseMax(-limit);
    left -= drivers.col(d).cwiseAbs2();
  }
  return drivers;
}

}  // namespace msgm
