#include "core/em/drift.h"

#include <algorithm>
#include <cmath>

#include "core/em/site_step.h"

namespace msgm {

namespace {

constexpr Index kLags = 3;
constexpr Index kMostRows = 10000;

void filter_segment(Eigen::Ref<Vector> series, const VectorView& informed, double rate) {
  // The mean starts as if the record had been running: from a pass backwards over its opening.
  double level = 0;
  double seen = 0;
  const auto learn = [&](Index t) {
    seen += informed[t];
    level += informed[t] * std::max(rate, 1 / std::max(seen, 1.0)) * (series[t] - level);
  };
  for (Index t = std::min(series.size(), static_cast<Index>(3 / rate)) - 1; t >= 0; --t) learn(t);
  for (Index t = 0; t < series.size(); ++t) {
    const double excess = informed[t] * (series[t] - level);
    learn(t);
    series[t] = excess;
  }
  // A trend leaves a constant.
  series -= informed * (series.sum() / std::max(informed.sum(), 1.0));
}

double deviance_at(double rate, const MatrixView& signals, const MatrixView& informed,
                   const Ranges& segments) {
  double deviance = 0;
  Vector series(segments.back().end);
  Ranges rows;
  for (const auto [first, end] : segments) rows.push_back({first + kLags, end});
  for (Index k = 0; k < signals.cols(); ++k) {
    series = signals.col(k).head(series.size());
    remove_drift(series, informed.col(k), segments, rate);
    const Partialled fit = autoregress(series, kLags, rows);
    deviance += as_real(total_size(rows)) * std::log(std::max(fit.gram(0, 0), 1e-100));
  }
  return deviance;
}

}  // namespace

void remove_drift(MatrixSpan series, const MatrixView& informed, const Ranges& segments,
                  double rate) {
  for (Index k = 0; k < informed.cols() && rate > 0; ++k) {
    for (const auto [first, end] : segments) {
      filter_segment(series.col(k).segment(first, end - first),
                     informed.col(k).segment(first, end - first), rate);
    }
  }
}

double choose_drift_rate(const MatrixView& signals, const MatrixView& informed,
                         const Ranges& segments) {
  Ranges used;
  for (const auto [first, end] : segments) {
    const Index size = std::min(end - first, kMostRows - total_size(used));
    if (size > 10 * kLags) used.push_back({first, first + size});
  }
  if (used.empty()) return 0;
  double chosen = 0;
  double best = deviance_at(0, signals, informed, used) - as_real(signals.cols() + 4);
  for (const double rate : {0.004, 0.008, 0.016, 0.032, 0.064}) {
    const double deviance = deviance_at(rate, signals, informed, used);
    if (deviance >= best) continue;
    best = deviance;
    chosen = rate;
  }
  return chosen;
}

}  // namespace msgm
