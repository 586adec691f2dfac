#include "core/inference/steady_covariance.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

Matrix steady_covariance(const Model& model, const Matrix& information, Index max_lag,
                         const Workers& workers) {
  const Index zones = model.zones();
  const Index lags = std::max(max_lag, longest_lag(model.global)) + 1;
  const Index points = std::max<Index>(48, 3 * lags / 2);
  Matrix waves(lags, 2 * points);  // cos and -sin of lag * frequency, at midpoints of (0, pi)
  for (Index f = 0; f < points; ++f) {
    for (Index lag = 0; lag < lags; ++lag) {
      const double angle = M_PI * (as_real(f) + 0.5) / as_real(points) * as_real(lag);
      waves(lag, 2 * f) = std::cos(angle);
      waves(lag, 2 * f + 1) = -std::sin(angle);
    }
  }
  const Matrix whiten = invert_lower(cholesky(model.zone_noise));
  Matrix spectra(zones * zones, 2 * points);
  workers.for_each(points, [&](Index f) {
    Matrix real = Matrix::Identity(zones, zones);
    Matrix imaginary = Matrix::Zero(zones, zones);
    for (Index to = 0; to < zones; ++to) {
      for (const Term& term : model.global[to]) {
        real(to, term.from) -= term.weight * waves(term.lag, 2 * f);
        imaginary(to, term.from) -= term.weight * waves(term.lag, 2 * f + 1);
      }
    }
    real = product(whiten, real);
    imaginary = product(whiten, imaginary);
    // The precision is S + iW, with S symmetric and W skew.
    const Matrix symmetric = cross(real, real) + cross(imaginary, imaginary) + information;
    const Matrix half = cross(real, imaginary);
    const Matrix skew = half - half.transpose();
    const Matrix turn = solve(symmetric, skew);
    const Matrix root = invert_lower(cholesky(symmetric + product(skew, turn)));
    const Matrix inverse = cross(root, root);
    Eigen::Map<Matrix>(spectra.col(2 * f).data(), zones, zones) = inverse;
    Eigen::Map<Matrix>(spectra.col(2 * f + 1).data(), zones, zones) = -product(turn, inverse);
  });
  return outer(spectra, waves.topRows(max_lag + 1), workers) / as_real(points);
}

}  // namespace msgm
