#include "core/fit/drivers.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

namespace {

constexpr Index kMostDrivers = 3;

// The factors of the columns of `series` whose eigenvalues exceed `chance`, and at least `fewest`.
// `deviations` are the series' own, and scale the gains.
std::vector<Driver> factors_of(const Matrix& series, const Vector& deviations, double chance,
                               Index fewest, Index most) {
  const Index rows = series.rows();
  Matrix same_time = cross(series, series);
  const Vector scale = (same_time.diagonal().array() + 1e-300).rsqrt();
  const Matrix scales = outer(scale, scale);
  same_time.array() *= scales.array();
  Matrix lagged = cross(series.bottomRows(rows - 1), series.topRows(rows - 1)).cwiseProduct(scales);
  same_time.diagonal().setZero();
  lagged.diagonal().setZero();
  const auto [values, vectors] = symmetric_eigen(same_time);
  std::vector<Driver> drivers;
  for (Index d = 0; d < most && (d < fewest || values[d] > chance); ++d) {
    const Vector direction = vectors.col(d) * (vectors.col(d).sum() < 0 ? -1 : 1);
    const double value = std::max(values[d], chance);
    const double strength = value / std::max(1 - direction.array().pow(4).sum(), 0.5);
    const Vector correlations = (direction * std::sqrt(strength)).cwiseMin(0.9).cwiseMax(-0.9);
    const double carried = direction.dot(lagged.lazyProduct(direction)) / value;
    drivers.push_back({correlations.cwiseProduct(deviations), std::clamp(carried, 0.0, 0.98)});
  }
  return drivers;
}

}  // namespace

std::vector<Driver> find_drivers(const ZoneMoments& moments, std::optional<Index> wanted,
                                 double drift) {
  const Index zones = moments.innovations.cols();
  const Index most =
      std::min(wanted.value_or(std::clamp<Index>(zones / 3, 1, kMostDrivers)), zones - 1);
  const auto deviations_of = [&](const Matrix& series) -> Vector {
    return series.colwise()
        .squaredNorm()
        .transpose()
        .cwiseQuotient(moments.observed.cwiseProduct(moments.kept))
        .cwiseSqrt();
  };
  // The largest eigenvalue among independent zones is about this.
  const double edge = 2 * std::sqrt(as_real(zones) / moments.observed.mean());
  const std::vector<Driver> drivers =
      factors_of(moments.innovations, deviations_of(moments.innovations), 1.5 * edge,
                 wanted.value_or(0), most);
  if (!drivers.empty() || drift == 0) return drivers;

  constexpr double kRate = 0.1;
  Matrix means = kRate * moments.innovations;
  for (Index t = 1; t < means.rows(); ++t) means.row(t) += (1 - kRate) * means.row(t - 1);
  return factors_of(means, deviations_of(means), 0.7 * edge / std::sqrt(kRate), 0,
                    std::min<Index>(most, 1));
}

}  // namespace msgm
