#include "core/responses/gamma_kernel.h"

#include <algorithm>
#include <cmath>

#include "core/series/regression.h"

namespace msgm {

namespace {

constexpr Index kKnotsToDouble = 7;  // a knot is a seventh of its lag from the next
constexpr double kNegligible = 1e-5;

Index next_knot(Index lag) { return lag + std::max<Index>(lag / kKnotsToDouble, 1); }

}  // namespace

DoubleSums::DoubleSums(const VectorView& series, double centre)
    : values(Vector::Zero(2 * series.size())) {
  double once = 0;
  double twice = 0;
  for (Index t = 0; t < series.size(); ++t)
    values[series.size() + t] = twice += once += series[t] - centre;
}

GammaKernel::GammaKernel(const Gamma& gamma) : knots_{-1} {
  // log(x density(x)), less its greatest value over the lags: about the mass at a knot.
  const auto exponent = [&](double x) {
    return gamma.shape * (std::log(x / gamma.mean) - x / gamma.mean);
  };
  const double top = exponent(std::max(gamma.mean, 0.5));
  for (Index lag = 0;; lag = next_knot(lag)) {
    const bool negligible = exponent(as_real(lag) + 0.5) - top < std::log(kNegligible);
    const bool past = as_real(lag) > gamma.mean;
    if (negligible && !past) knots_.clear();
    knots_.push_back(lag);
    if (negligible && past && count(knots_) > 2) break;
  }
  const Index size = count(knots_);
  heights_.setZero(size, kTerms);
  Vector widths = Vector::Zero(size);
  for (Index i = 1; i + 1 < size; ++i) {
    const double x = as_real(knots_[i]) + 0.5;
    const double height = std::exp(exponent(x) - top) / x;
    heights_.row(i) << height, height * gamma.shape * x / gamma.mean, height * exponent(x);
    widths[i] = as_real(knots_[i + 1] - knots_[i - 1]) / 2;
  }
  heights_ /= widths.dot(heights_.col(0));
  for (Index j = 1; j < kTerms; ++j)
    heights_.col(j) -= widths.dot(heights_.col(j)) * heights_.col(0);

  bends_.setZero(size, kTerms);
  for (Index i = 0; i + 1 < size; ++i) {
    const Eigen::RowVector3d slope =
        (heights_.row(i + 1) - heights_.row(i)) / as_real(knots_[i + 1] - knots_[i]);
    bends_.row(i) += slope;
    bends_.row(i + 1) -= slope;
  }
  for (Index& knot : knots_) knot += gamma.dead;
}

Matrix GammaKernel::weights() const {
  Matrix weights = Matrix::Zero(length(), kTerms);
  for (Index i = 0; i + 1 < count(knots_); ++i) {
    for (Index lag = std::max<Index>(knots_[i], 0); lag < knots_[i + 1]; ++lag) {
      const double along = as_real(lag - knots_[i]) / as_real(knots_[i + 1] - knots_[i]);
      weights.row(lag) = (1 - along) * heights_.row(i) + along * heights_.row(i + 1);
    }
  }
  return weights;
}

Indices GammaKernel::bent_lags(Index rows) const {
  Indices lags;
  for (const Index knot : knots_) {
    if (knot + 1 < rows) lags.push_back(knot + 1);
  }
  return lags;
}

void GammaKernel::convolve(const DoubleSums& sums, Range rows, MatrixSpan out) const {
  Regressors terms;
  for (const Index lag : bent_lags(rows.end)) terms.push_back({sums.first_row(), lag});
  out.setZero();
  add_fitted(terms, bends_.topLeftCorner(count(terms), out.cols()), rows, out);
}

}  // namespace msgm
