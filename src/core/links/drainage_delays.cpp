#include "core/links/drainage_delays.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm::drainage {
namespace {

constexpr double kFalseAlarms = 0.05;
constexpr Index kOwnLags = 4;

// The upper of the two middle values when their number is even.
double median_or(std::vector<double> values, double otherwise) {
  if (values.empty()) return otherwise;
  const auto middle = values.begin() + count(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Matrix relative_distances(const MatrixView& positions) {
  const Index zones = positions.rows();
  if (positions.cols() == 0) return Matrix::Ones(zones, zones);
  Matrix distance(zones, zones);
  std::vector<double> spacings;
  for (Index zone = 0; zone < zones; ++zone) {
    distance.col(zone) = (positions.rowwise() - positions.row(zone)).rowwise().norm();
    const auto apart = distance.col(zone).array();
    if (apart.maxCoeff() > 0) spacings.push_back((apart > 0).select(apart, HUGE_VAL).minCoeff());
  }
  return distance / median_or(spacings, 1);
}

// The window of `zone` that correlates best with a series, given the correlation at each lag. A
// wide window finds a dispersed pulse that no single lag shows.
Peak find_peak(const Correlations& correlations, Index zone, const Vector& by_lag) {
  Peak best;
  for (const Index width : {1, 2, 4}) {
    const Window window{zone, {0, width}};
    const double variance = std::max(1.0, correlations.between(window, window));
    const double scale = std::sqrt(static_cast<double>(width) * variance);
    for (Index lag = 0; lag + width <= by_lag.size(); ++lag) {
      const double correlation = by_lag.segment(lag, width).sum() / scale;
      if (correlation > best.correlation) best = {{lag, lag + width}, correlation};
    }
  }
  return best;
}

}  // namespace

Delays::Delays(const Correlations& correlations, const MatrixView& positions, Index max_lag,
               const Workers& workers)
    : correlations_(correlations),
      max_lag_(max_lag),
      distance_(relative_distances(positions)),
      threshold_(2 *
                 std::log(static_cast<double>(distance_.size() * (max_lag + 1)) / kFalseAlarms)),
      leads_(correlations.zones()),
      arrivals_(correlations.zones()),
      follower_(correlations.zones()) {
  workers.for_each(correlations.zones(), [&](Index zone) {
    leads_[zone] = leads_from(zone);
    follower_[zone] = closest_follower(zone);
  });
  // Without positions, a short delay may just be a short reach.
  least_slowness_ = usual_slowness() * (positions.cols() > 0 ? 0.75 : 0.4);
  workers.for_each(correlations.zones(), [&](Index zone) { arrivals_[zone] = arrivals_at(zone); });
}

std::vector<Peak> Delays::leads_from(Index from) const {
  std::vector<Peak> peaks;
  Vector excess(std::max<Index>(max_lag_, 1) + 1);
  for (Index to = 0; to < correlations_.zones(); ++to) {
    for (Index lag = 0; lag < excess.size(); ++lag) {
      excess[lag] = correlations_(from, to, lag) - std::max(0.0, correlations_(from, to, -lag));
    }
    peaks.push_back(find_peak(correlations_, from, excess));
  }
  return peaks;
}

// A difference of two correlations has variance 2 / steps.
bool Delays::leads(Index from, Index to) const {
  return std::pow(lead(from, to).correlation, 2) * correlations_.steps(from, to) / 2 > threshold_;
}

Index Delays::closest_follower(Index from) const {
  Index closest = -1;
  double best = 0;
  for (Index to = 0; to < correlations_.zones(); ++to) {
    if (!leads(from, to)) continue;
    const auto lag = static_cast<Index>(lead(from, to).centre());
    const double closeness = correlations_(from, to, lag) / (1 + distance(from, to));
    if (closeness <= best) continue;
    best = closeness;
    closest = to;
  }
  return closest;
}

// Transport within a step leads by one, so the first step does not count.
double Delays::usual_slowness() const {
  std::vector<double> slowness;
  for (Index from = 0; from < correlations_.zones(); ++from) {
    if (!leads_any(from)) continue;
    const double delay = std::max(0.0, lead(from, follower_[from]).centre() - 1);
    slowness.push_back(delay / std::max(distance(from, follower_[from]), 0.1));
  }
  return median_or(slowness, 0);
}

double Delays::timeliness(Index from, Index to, double lag) const {
  const double least = least_slowness_ * distance(from, to);
  if (lag + 1 >= least) return 1;
  const double timely = (lag + 1) / least;
  const auto step = static_cast<Index>(std::ceil(lag));
  const double ahead = correlations_(from, to, step);
  const double behind = std::max(0.0, correlations_(from, to, -step));
  if (ahead <= behind || !leads(from, to)) return timely;
  return timely + (1 - timely) * std::pow(1 - behind / ahead, 2);
}

std::vector<Peak> Delays::arrivals_at(Index to) const {
  std::vector<Window> past;
  Vector own(kOwnLags);
  for (Index lag = 1; lag <= kOwnLags; ++lag) {
    past.push_back({to, {lag, lag + 1}});
    own[lag - 1] = correlations_(to, to, lag);
  }
  const Vector memory = solve(correlations_.among(past), own);

  std::vector<Peak> peaks;
  Vector unexplained(max_lag_ + 1);
  for (Index from = 0; from < correlations_.zones(); ++from) {
    for (Index lag = 0; lag <= max_lag_; ++lag) {
      double value = correlations_(from, to, lag);
      for (Index k = 0; k < kOwnLags; ++k)
        value -= memory[k] * correlations_(from, to, lag - k - 1);
      unexplained[lag] = value * timeliness(from, to, static_cast<double>(lag));
    }
    peaks.push_back(find_peak(correlations_, from, unexplained));
  }
  return peaks;
}

bool Delays::cut_short() const {
  Index leaders = 0;
  for (Index from = 0; from < correlations_.zones(); ++from) {
    if (!leads_any(from)) continue;
    if (4 * lead(from, follower_[from]).lags.begin > 3 * max_lag_) return true;
    ++leaders;
  }
  return 2 * leaders < correlations_.zones();
}

}  // namespace msgm::drainage
