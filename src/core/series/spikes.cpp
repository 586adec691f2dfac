#include "core/series/spikes.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/gaps.h"

namespace msgm {

namespace {

const Index kWindow = 2 * tuning::kLongestSpike + 1;

// The size that a fiftieth of the changes that are not 0 reach, and at least a window of them.
double large_change(const Vector& changes) {
  std::vector<double> sizes;
  std::copy_if(changes.data(), changes.data() + changes.size(), std::back_inserter(sizes),
               [](double size) { return size > 0; });
  if (count(sizes) <= 2 * kWindow) return kInfinity;
  const auto place = sizes.end() - std::max(count(sizes) / 50, kWindow);
  std::nth_element(sizes.begin(), place, sizes.end());
  return *place;
}

Vector changes_of(const Vector& values) {
  return (values.tail(values.size() - 1) - values.head(values.size() - 1)).cwiseAbs();
}

// Hampel's filter: a reading far from the median of its window becomes that median.
void level_spikes(Vector& values, const Vector& changes) {
  const double limit = tuning::kSpikeHeight * large_change(changes);
  for (Index t = 0; t < changes.size(); ++t) {
    if (changes[t] <= limit) continue;
    const Index last = std::min(t + tuning::kLongestSpike, values.size() - 1);
    for (Index row = t; row <= last; ++row) {
      std::vector<double> window(kWindow);
      std::copy_n(&values[std::clamp<Index>(row - kWindow / 2, 0, values.size() - kWindow)],
                  kWindow, window.begin());
      std::sort(window.begin(), window.end());
      if (std::abs(values[row] - window[kWindow / 2]) > limit) values[row] = window[kWindow / 2];
    }
  }
}

}  // namespace

Habits::Habits(const VectorView& series) {
  const Ranges runs = observed_runs(series);
  Vector values(total_size(runs));
  if (values.size() == 0) return;
  pack(series.data(), runs, values.data());
  const Index size = values.size() - tuning::kRowsPerLag;
  // A few readings say little of how far a site can jump.
  if (values.size() >= static_cast<Index>(tuning::kAmpleRows)) {
    const Vector changes = changes_of(values);
    jump = changes.maxCoeff();
    if (jump > 2 * tuning::kSpikeHeight * changes.mean()) {
      level_spikes(values, changes);
      jump = changes_of(values).maxCoeff();
    }
  }
  low = values.minCoeff();
  high = values.maxCoeff();
  if (size > 0 && low >= 0 && high > 2 * low)
    doublings = as_real(
        (values.tail(size).array() > 2 * values.head(size).array().min(values.mean())).count());
}

std::vector<Spike> find_spikes(const VectorView& series, const Habits& habits) {
  std::vector<Spike> spikes;
  const double limit = tuning::kSpikeJump * habits.jump;
  double believed = NAN;
  double doubted = NAN;
  Index run = 0;
  for (Index t = 0; t < series.size(); ++t) {
    const double value = series[t];
    if (std::isnan(value)) continue;
    if (value < habits.low || value > habits.high) {
      if (std::isnan(believed)) believed = std::clamp(value, habits.low, habits.high);
      const bool repeats = run < tuning::kLongestSpike && value == doubted;
      if (std::abs(value - believed) > limit && (run == 0 || repeats)) {
        spikes.push_back({t, believed});
        doubted = value;
        ++run;
        continue;
      }
    }
    believed = value;
    run = 0;
  }
  return spikes;
}

}  // namespace msgm
