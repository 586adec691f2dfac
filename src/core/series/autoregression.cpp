#include "core/series/autoregression.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/tuning.h"
#include "core/series/regression.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

// Sensor noise lowers the autocorrelation at lag 1, but not its ratio to that at lag 2. The ratio
// is damped where the first is within three standard errors of 0.
double persistence_of(const VectorView& centred) {
  const Index n = centred.size();
  const double squares = centred.squaredNorm();
  if (n < 3 || squares == 0) return 0;
  const auto correlation = [&](Index lag) {
    return 1 - (centred.head(n - lag) - centred.tail(n - lag)).squaredNorm() / (2 * squares);
  };
  const double first = correlation(1);
  if (first <= 0) return 0;
  const double damping = 9 * (1 - first * first) / as_real(n);
  return std::max(first, first * correlation(2) / (first * first + damping));
}

}  // namespace

FirstOrder::FirstOrder(const VectorView& series) : runs_(observed_runs(series)) {
  if (runs_.empty()) return;
  Vector values = packed(series, runs_);
  // A large spike moves the mean, so the values are centred again once it is cut back.
  for (int pass = 0; pass < 2; ++pass) {
    const double mean = values.mean();
    values.array() -= mean;
    mean_ += mean;
    winsorise(values, observed(), tuning::kLevelClip);
  }
  const double spaced = std::min(persistence_of(values), tuning::kMostPersistence);
  persistence_ = std::pow(spaced, 1 / as_real(usual_spacing(runs_)));
}

Vector FirstOrder::differences(const VectorView& values) const {
  Vector out = Vector::Zero(values.size());
  const double phi = persistence_;
  Index last = -1;
  Index step = 0;
  double reach = 0;
  double scale = std::sqrt(1 - phi * phi);
  for (const auto [first, end] : runs_) {
    if (last >= 0 && std::exchange(step, first - last) != first - last) {
      reach = std::pow(phi, as_real(step));
      scale = std::sqrt((1 - phi * phi) / (1 - reach * reach));
    }
    out[first] = scale * (values[first] - (last >= 0 ? reach * values[last] : 0));
    const Index size = end - first - 1;
    out.segment(first + 1, size) =
        values.segment(first + 1, size) - phi * values.segment(first, size);
    last = end - 1;
  }
  return out;
}

void FirstOrder::centre(Eigen::Ref<Vector> values) const {
  const double mean = values.sum() / std::max(observed(), 1.0);
  for (const Range& run : runs_) values.segment(run.begin, run.size()).array() -= mean;
}

Vector FirstOrder::innovations(const VectorView& series, double clip, double* cut) const {
  Vector values = differences(series.array() - mean_);
  const double share = winsorise(values, observed(), clip);
  if (cut != nullptr) *cut = 1 - share;
  centre(values);
  return values;
}

Vector lag_one_correlations(const MatrixView& y, const Workers& workers) {
  Vector correlations(y.cols());
  workers.for_each(y.cols(), [&](Index j) {
    double products = 0;
    double squares = 1e-300;
    for (const auto [first, end] : observed_runs(y.col(j))) {
      const auto now = y.col(j).segment(first + 1, end - first - 1);
      const auto before = y.col(j).segment(first, end - first - 1);
      products += 2 * now.dot(before);
      squares += now.squaredNorm() + before.squaredNorm();
    }
    correlations[j] =
        std::clamp(products / squares, -tuning::kMostPersistence, tuning::kMostPersistence);
  });
  return correlations;
}

Matrix through_reservoir(Matrix series, double memory) {
  const double stays = memory / (1 + memory);
  for (Index j = 0; j < series.cols() && memory > 0; ++j) {
    double out = series(0, j);
    for (Index t = 1; t < series.rows(); ++t)
      series(t, j) = out = stays * out + (1 - stays) * series(t, j);
  }
  return series;
}

Ranges widening_lags(Index single, Index longest) {
  Ranges lags;
  for (Index first = 1, width = 1; first + width <= longest + 1;) {
    lags.push_back({first, first + width});
    first += width;
    while (first > single && 2 * width < first) width *= 2;
  }
  return lags;
}

Autoregression::Autoregression(const VectorView& series, Index longest, const VectorView& weights) {
  LagGraph sums;
  for (const auto [first, end] : widening_lags(tuning::kSingleLags, longest)) {
    sums.emplace_back();
    for (Index lag = first; lag < end; ++lag) sums.back().push_back({0, lag, 1});
  }
  const Range rows{0, series.size()};
  const Vector slopes = regress(lags_of(apply_lags(sums, series, {rows})), rows, weights, series);
  for (Index i = 0; i < count(sums); ++i) {
    for (const Term& term : sums[i]) terms_.push_back({0, term.lag, slopes[i]});
  }
}

double Autoregression::mean_lag() const {
  double sum = 0;
  double moment = 0;
  for (const Term& term : terms_) sum += term.weight, moment += term.weight * as_real(term.lag);
  return sum < 1 ? moment / (1 - sum) : kInfinity;
}

}  // namespace msgm
