#include "core/series/spikes.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/gaps.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

constexpr Index kFewChanges = 7;

// The size that a fiftieth of the changes that are not 0 reach, and at least a few of them.
double large_change(const Vector& changes) {
  std::vector<double> sizes;
  std::copy_if(changes.data(), changes.data() + changes.size(), std::back_inserter(sizes),
               [](double size) { return size > 0; });
  if (count(sizes) <= 2 * kFewChanges) return kInfinity;
  return quantile(sizes, 1 - std::max(0.02, kFewChanges / as_real(sizes.size())));
}

Vector changes_of(const Vector& values) {
  return (values.tail(values.size() - 1) - values.head(values.size() - 1)).cwiseAbs();
}

// Levels the readings that jump out and soon jump back as far. A flood recedes instead.
void level_spikes(Vector& values, const Vector& changes) {
  const double limit = tuning::kSpikeHeight * large_change(changes);
  for (Index t = 0; t < changes.size(); ++t) {
    const double out = values[t + 1] - values[t];
    const Index end =
        std::abs(out) > limit ? std::min(t + tuning::kLongestSpike + 1, changes.size()) : 0;
    for (Index last = t + 1; last < end; ++last) {
      if (std::abs(out + values[last + 1] - values[last]) >
          limit / tuning::kSpikeHeight + std::abs(out) / 20)
        continue;
      values.segment(t + 1, last - t).setConstant(values[t]);
      break;
    }
  }
}

}  // namespace

Habits::Habits(const VectorView& series) {
  Vector values = packed(series, observed_runs(series));
  if (values.size() == 0) return;
  const Index size = values.size() - tuning::kRowsPerLag;
  // A few readings say little of how far a site can jump.
  if (values.size() >= static_cast<Index>(tuning::kJumpMemory)) {
    // A reading at either end has no way back to show.
    values[0] = values[1];
    values[values.size() - 1] = values[values.size() - 2];
    const Vector changes = changes_of(values);
    jump = changes.maxCoeff();
    if (jump > 2 * tuning::kSpikeHeight * changes.mean()) {
      level_spikes(values, changes);
      jump = changes_of(values).maxCoeff();
    }
    if (jump == 0) jump = kInfinity;
  }
  low = values.minCoeff();
  high = values.maxCoeff();
  if (size > 0 && low >= 0 && high > 2 * low)
    doublings = as_real(
        (values.tail(size).array() > 2 * values.head(size).array().min(values.mean())).count());
}

std::vector<Spike> find_spikes(const VectorView& series, const Habits& habits) {
  std::vector<Spike> spikes;
  if (!(series.array() < habits.low || series.array() > habits.high).any()) return spikes;
  double lately = 0;  // the greatest change that was believed, as it fades
  double believed = NAN;
  double doubted = NAN;
  Index run = 0;
  for (Index t = 0; t < series.size(); ++t) {
    const double value = series[t];
    if (std::isnan(value)) continue;
    if (value < habits.low || value > habits.high) {
      if (std::isnan(believed)) believed = std::clamp(value, habits.low, habits.high);
      const bool repeats = run < tuning::kLongestSpike && value == doubted;
      if (std::abs(value - believed) > tuning::kSpikeJump * std::max(habits.jump, lately) &&
          (run == 0 || repeats)) {
        spikes.push_back({t, believed});
        doubted = value;
        ++run;
        continue;
      }
    }
    lately = std::fmax(lately * (1 - 1 / tuning::kJumpMemory), std::abs(value - believed));
    believed = value;
    run = 0;
  }
  return spikes;
}

}  // namespace msgm
