#include "core/links/drainage_correlations.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm::drainage {
namespace {

using Array = Eigen::ArrayXd;

double observed_mean(const Array& values) {
  return values.isNaN().select(0, values).sum() / static_cast<double>((!values.isNaN()).count());
}

// Centred, of unit variance, and logarithmic beyond a quarter of the typical deviation. A constant
// series becomes one long gap.
Array compress(Array values) {
  values -= observed_mean(values);
  const double knee = std::pow(observed_mean(values.abs().sqrt()), 2) / 4;
  values = (values / knee).unaryExpr([](double value) { return std::asinh(value); });
  values -= observed_mean(values);
  return values / std::sqrt(observed_mean(values.square()));
}

// The correlation of successive values, from their differences so that gaps cannot take it past 1.
double persistence(const Array& signal) {
  const Array level = compress(signal);
  const Index steps = level.size() - 1;
  return 1 - observed_mean((level.tail(steps) - level.head(steps)).square()) / 2;
}

Matrix rises_of(const MatrixView& signals, const Workers& workers) {
  const Index steps = signals.rows() - 1;
  Matrix rises(steps, signals.cols());
  workers.for_each(signals.cols(), [&](Index zone) {
    const auto signal = signals.col(zone);
    rises.col(zone) = compress(signal.tail(steps) - persistence(signal) * signal.head(steps));
  });
  return rises;
}

// Entry (i, j) sums series i at time t - lag times series j at time t.
Matrix lagged_cross(const Matrix& series, Index lag) {
  const Index steps = series.rows() - lag;
  return cross(series.topRows(steps), series.bottomRows(steps));
}

}  // namespace

Correlations::Correlations(const MatrixView& signals, const Workers& workers)
    : rises_(rises_of(signals, workers)), scale_(Matrix::Ones(zones(), zones())) {
  if (rises_.hasNaN()) {
    observed_ = (!rises_.array().isNaN()).cast<double>();
    rises_ = rises_.array().isNaN().select(0, rises_);
    const Matrix variance =
        cross(rises_.cwiseAbs2(), observed_, workers).cwiseQuotient(shared_steps(0).cwiseMax(1));
    scale_ = variance.cwiseProduct(variance.transpose()).cwiseSqrt().cwiseMax(1e-6);
  }
  // Scattered gaps leave fewer pairs of steps at a lag than at the same time.
  const Matrix apart = shared_steps(2);
  steps_ = shared_steps(0).cwiseMin((apart + apart.transpose()) / 2).cwiseMax(1);
}

Matrix Correlations::shared_steps(Index lag) const {
  if (observed_.size() > 0) return lagged_cross(observed_, lag);
  return Matrix::Constant(zones(), zones(), static_cast<double>(rises_.rows() - lag));
}

void Correlations::extend(Index last, const Workers& workers) {
  const Index first = count(by_lag_);
  by_lag_.resize(std::min(last + 1, rises_.rows()));
  workers.for_each(count(by_lag_) - first, [&](Index task) {
    const Index lag = first + task;
    const Matrix divisor = shared_steps(lag).cwiseMax(steps_).cwiseProduct(scale_);
    by_lag_[lag] = lagged_cross(rises_, lag).cwiseQuotient(divisor);
  });
}

double Correlations::between(const Window& a, const Window& b) const {
  double sum = 0;
  for (Index i = a.lags.begin; i < a.lags.end; ++i) {
    for (Index j = b.lags.begin; j < b.lags.end; ++j) sum += (*this)(a.zone, b.zone, i - j);
  }
  return sum / std::sqrt(static_cast<double>(a.lags.size() * b.lags.size()));
}

Matrix Correlations::among(const std::vector<Window>& windows) const {
  Matrix gram(count(windows), count(windows));
  for (Index a = 0; a < gram.rows(); ++a) {
    for (Index b = 0; b <= a; ++b) gram(a, b) = gram(b, a) = between(windows[a], windows[b]);
  }
  gram.diagonal().array() += kNoiseFloor;
  return gram;
}

}  // namespace msgm::drainage
