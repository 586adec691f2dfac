#include "core/analysis/velocity_field.h"

#include <cmath>

#include "core/base/dense.h"

namespace msgm {

namespace {

constexpr double kBroadReach = 3;
constexpr double kBroadVariance = 0.5;

// The covariance of the curl of a stream function with a Gaussian covariance of unit length.
Eigen::Matrix2d curl_covariance(Planar offset) {
  const double x = offset.real();
  const double y = offset.imag();
  Eigen::Matrix2d shape;
  shape << 1 - y * y, x * y, x * y, 1 - x * x;
  return std::exp(-std::norm(offset) / 2) * shape;
}

Eigen::Matrix2d field_covariance(Planar offset) {
  return curl_covariance(offset) + kBroadVariance * curl_covariance(offset / kBroadReach);
}

Planar weighted_mean(const std::vector<Drift>& drifts) {
  Planar sum = 0;
  double precision = 0;
  for (const Drift& drift : drifts) {
    sum += drift.velocity / drift.noise;
    precision += 1 / drift.noise;
  }
  return sum / precision;
}

}  // namespace

Planar krige_velocity(const std::vector<Drift>& drifts, double reach) {
  const Planar mean = weighted_mean(drifts);
  const Index size = count(drifts);
  Matrix among(2 * size, 2 * size);
  Matrix with_origin(2 * size, 2);
  Vector deviations(2 * size);
  for (Index i = 0; i < size; ++i) {
    const Drift& drift = drifts[i];
    for (Index j = 0; j <= i; ++j) {
      const Eigen::Matrix2d block = field_covariance((drift.offset - drifts[j].offset) / reach);
      among.block<2, 2>(2 * i, 2 * j) = block;
      among.block<2, 2>(2 * j, 2 * i) = block;
    }
    among.diagonal().segment<2>(2 * i).array() += drift.noise;
    with_origin.middleRows<2>(2 * i) = field_covariance(drift.offset / reach);
    deviations.segment<2>(2 * i) << (drift.velocity - mean).real(), (drift.velocity - mean).imag();
  }
  const Vector weights = solve(among, deviations).col(0);
  return mean + Planar(with_origin.col(0).dot(weights), with_origin.col(1).dot(weights));
}

}  // namespace msgm
