#include "core/links/drivers.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/base/tuning.h"

namespace msgm {

std::vector<Driver> find_drivers(const Matrix& residuals, double rows,
                                 std::optional<Index> wanted) {
  const Index zones = residuals.cols();
  // A factor needs three zones to be told from their own noise.
  const Index most = wanted.value_or(std::min({(zones + 1) / 3, tuning::kMostDrivers, zones - 1}));
  if (most == 0) return {};
  const Vector scale = inverse_norms(residuals);
  const auto correlations_at = [&](Index lag) {
    const Index size = residuals.rows() - lag;
    Matrix values = scale.asDiagonal() *
                    cross(residuals.bottomRows(size), residuals.topRows(size)) * scale.asDiagonal();
    values.diagonal().setZero();
    return values;
  };
  const auto [values, vectors] = symmetric_eigen(correlations_at(0));
  const Matrix lagged = correlations_at(1);
  // Among independent zones the largest eigenvalue is about 2 sqrt(zones / rows).
  const double chance = tuning::kDriverEdge * std::sqrt(as_real(zones) / rows);
  std::vector<Driver> drivers;
  Vector left = Vector::Ones(zones);
  for (Index d = 0; d < most && (wanted || values[d] > chance); ++d) {
    const Vector direction = vectors.col(d) * (vectors.col(d).sum() < 0 ? -1 : 1);
    const double value = std::max(values[d], chance);
    // No driver takes more than half of what the earlier ones leave, or EM could not move it.
    const Vector limit = (left / 2).cwiseSqrt();
    const Vector correlations = (direction * std::sqrt(value)).cwiseMin(limit).cwiseMax(-limit);
    left -= correlations.cwiseAbs2();
    drivers.push_back(
        {correlations, std::clamp(direction.dot(lagged.lazyProduct(direction)) / value, 0.0,
                                  tuning::kMostPersistence)});
  }
  return drivers;
}

}  // namespace msgm
