#include "core/prox/kernel_prox.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

KernelProx::KernelProx(const MatrixView& gram, const MatrixView& penalty, Bounds bounds)
    : bounds_(bounds) {
  const Matrix whiten = invert_lower(cholesky(gram));
  const Spectrum spectrum = symmetric_eigen(outer(product(whiten, penalty), whiten));
  basis_ = cross(whiten, spectrum.vectors);
  inverse_ = cross(basis_, gram);
  diagonal_ = spectrum.values.cwiseMax(1e-14 * spectrum.values[0]);
  sums_ = basis_.colwise().sum();
}

KernelProx KernelProx::standardised(const MatrixView& gram, const Vector& stretch, Bounds bounds) {
  KernelProx prox;
  prox.inverse_ = cholesky(gram);
  prox.basis_ = invert_lower(prox.inverse_);
  prox.inverse_.transposeInPlace();
  prox.basis_.transposeInPlace();
  prox.diagonal_ = stretch;
  prox.sums_ = prox.basis_.colwise().sum();
  prox.bounds_ = bounds;
  return prox;
}

double KernelProx::penalty_norm(const double* b) const {
  double sum = 0;
  for (Index i = 0; i < size(); ++i) sum += diagonal_[i] * b[i] * b[i];
  return std::sqrt(sum);
}

bool KernelProx::is_inside(const double* b, double margin) const {
  const double sum = sums_.dot(Eigen::Map<const Vector>(b, size()));
  return sum >= bounds_.lower + margin && sum <= bounds_.upper - margin;
}

// The minimiser without bounds for point + eta sums. Returns its sum.
double KernelProx::shrink(const double* point, double eta, double lambda, double* b) const {
  double dual_norm = 0;
  double widest = 0;
  for (Index i = 0; i < size(); ++i) {
    b[i] = point[i] + eta * sums_[i];
    dual_norm += b[i] * b[i] / diagonal_[i];
    widest = std::max(widest, diagonal_[i]);
  }
  if (dual_norm <= lambda * lambda) {
    std::fill_n(b, size(), 0.0);
    return 0;
  }
  // The penalty's norm r solves f(r) = sum d b^2 / (r + lambda d)^2 = 1. Newton's method on the
  // concave f^(-1/2) climbs to it from a lower bound without overshooting.
  double norm = lambda > 0 ? std::max(penalty_norm(b) - lambda * widest, 0.0) : 1;
  for (int iteration = 0; lambda > 0 && iteration < 100; ++iteration) {
    double value = 0;
    double slope = 0;
    for (Index i = 0; i < size(); ++i) {
      const double inverse = 1 / (norm + lambda * diagonal_[i]);
      const double term = diagonal_[i] * b[i] * b[i] * inverse * inverse;
      value += term;
      slope += term * inverse;
    }
    const double step = value * (std::sqrt(value) - 1) / slope;
    norm += step;
    if (step <= 1e-6 * norm) break;  // which leaves about its square
  }
  double sum = 0;
  for (Index i = 0; i < size(); ++i) {
    b[i] *= norm / (norm + lambda * diagonal_[i]);
    sum += sums_[i] * b[i];
  }
  return sum;
}

void KernelProx::apply(const double* point, double lambda, double* b) const {
  const double free_sum = shrink(point, 0, lambda, b);
  const double target = std::clamp(free_sum, bounds_.lower, bounds_.upper);
  if (target == free_sum || std::isnan(free_sum)) return;
  // The sum rises with the multiplier eta, no faster than |sums|^2. Bracket it, then bisect.
  const double sign = target > free_sum ? 1 : -1;
  const auto falls_short = [&](double eta) {
    return sign * (shrink(point, eta, lambda, b) - target) < 0;
  };
  double near = 0;
  double far = (target - free_sum) / sums_.squaredNorm();
  for (int doubling = 0; doubling < 2000 && falls_short(far); ++doubling) {
    near = far;
    far *= 2;
  }
  for (int halving = 0; halving < 46; ++halving) {
    const double middle = (near + far) / 2;
    (falls_short(middle) ? near : far) = middle;
  }
  shrink(point, far, lambda, b);
}

Matrix shape_penalty(Range lags, double mu, double gamma) {
  Matrix derivative = Matrix::Zero(lags.size() + 1, lags.size());
  for (Index i = 0; i < lags.size(); ++i) {
    const double offset = as_real(lags.begin + i) - mu;
    derivative(i, i) = 1 + gamma * (offset - 0.5) / 2;
    derivative(i + 1, i) = -1 + gamma * (offset + 0.5) / 2;
  }
  Matrix penalty = cross(derivative, derivative);
  penalty.diagonal().array() += kShapeFloor * kShapeFloor;
  return penalty;
}

}  // namespace msgm
