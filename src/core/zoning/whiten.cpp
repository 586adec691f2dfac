#include "core/zoning/whiten.h"

#include <algorithm>
#include <cmath>

namespace msgm::start {
namespace {

constexpr Index kBlocks = 128;
constexpr Index kBlockRows = 128;
constexpr Index kSitesPerTask = 16;
constexpr Index kProbes = 200;
// Spreads are this quantile of absolute values, which a few spikes do not move.
constexpr double kSpreadQuantile = 0.8;
// In spreads: about 4.5 standard deviations of a normal variable.
constexpr double kClip = 3.5;
constexpr double kDamping = 10;
constexpr double kMostPersistence = 0.9999;
// The share of a site's persistence that smoothing puts back.
constexpr double kSmoothing = 0.7;

Ranges chosen_rows(Index rows) {
  if (rows <= kBlocks * kBlockRows) return {{0, rows}};
  Ranges blocks;
  for (Index block = 0; block < kBlocks; ++block) {
    const Index begin = block * (rows - kBlockRows) / (kBlocks - 1);
    blocks.push_back({begin, begin + kBlockRows});
  }
  return blocks;
}

double quantile(Vector values, double level) {
  double* nth = values.data() + static_cast<Index>(level * static_cast<double>(values.size()));
  std::nth_element(values.data(), nth, values.data() + values.size());
  return *nth;
}

// A series that mostly rests at one value has no spread to judge by, and is not clipped.
double clip_limit(const Vector& values) {
  const double spread = quantile(values.cwiseAbs(), kSpreadQuantile);
  const bool rests = spread <= 1.001 * quantile(values.cwiseAbs(), 0.5);
  return rests ? HUGE_VAL : kClip * spread;
}

struct Autoregression {
  double centre = 0;
  double persistence = 0;
  double limit = HUGE_VAL;  // of an innovation
};

// A few of the values. The golden ratio spreads them without falling into step with a cycle.
template <typename Values>
Vector probe(const Values& values) {
  if (values.size() <= kProbes) return values;
  Vector probes(kProbes);
  for (Index i = 0; i < kProbes; ++i) {
    const double turns = 0.6180339887498949 * static_cast<double>(i);
    const double share = turns - std::floor(turns);
    probes[i] = values[static_cast<Index>(share * static_cast<double>(values.size()))];
  }
  return probes;
}

// Sensor noise and spikes lower the autocorrelation at lag 1, but not its ratio to that at lag 2.
// The ratio is damped where the first is too small to divide by.
double persistence_of(const VectorView& centred) {
  const Index n = centred.size();
  const double squares = centred.squaredNorm();
  if (squares == 0) return 0;
  const double first = centred.head(n - 1).dot(centred.tail(n - 1)) / squares;
  const double second = centred.head(n - 2).dot(centred.tail(n - 2)) / squares;
  if (first <= 0) return 0;
  const double ratio = first * second / (first * first + kDamping / static_cast<double>(n));
  return std::min(std::max(first, ratio), kMostPersistence);
}

// Overwrites the observations.
Autoregression robust_autoregression(Eigen::Ref<Vector> seen) {
  const Index n = seen.size();
  if (n < 3) return {};
  const double median = quantile(probe(seen), 0.5);
  seen.array() -= median;
  const double range = clip_limit(probe(seen));
  seen = seen.cwiseMax(-range).cwiseMin(range);
  const double mean = seen.mean();
  seen.array() -= mean;
  const double phi = persistence_of(seen);
  return {median + mean, phi, clip_limit(probe(seen.tail(n - 1) - phi * seen.head(n - 1)))};
}

// After a gap the innovation is the error of the forecast across it, scaled to the usual variance.
void filter(const double* series, const Ranges& blocks, const Autoregression& model, double* out) {
  const double phi = model.persistence;
  const double smoothing = kSmoothing * phi;
  for (const Range block : blocks) {
    double last = 0, smooth = 0, reach = 0;
    for (Index t = block.begin; t < block.end; ++t, ++out) {
      const double value = series[t] - model.centre;
      smooth *= smoothing;
      if (std::isnan(value)) {
        reach *= phi;
        *out = value;
        continue;
      }
      double innovation = value - reach * last;
      if (reach != phi) innovation *= std::sqrt((1 - phi * phi) / (1 - reach * reach));
      smooth += std::min(std::max(innovation, -model.limit), model.limit);
      *out = smooth;
      last = value;
      reach = phi;
    }
  }
}

Index copy_observed(const double* series, const Ranges& blocks, double* out) {
  Index seen = 0;
  for (const Range block : blocks) {
    for (Index t = block.begin; t < block.end; ++t) {
      out[seen] = series[t];
      seen += !std::isnan(series[t]);
    }
  }
  return seen;
}

}  // namespace

Panel whiten(const MatrixView& series, const Workers& workers) {
  const Ranges blocks = chosen_rows(series.rows());
  Panel panel(count(blocks) * blocks.front().size(), series.cols());
  workers.for_blocks(series.cols(), kSitesPerTask, [&](Range sites) {
    for (Index i = sites.begin; i < sites.end; ++i) {
      auto column = panel.values.col(i);
      const Index seen = copy_observed(series.col(i).data(), blocks, column.data());
      filter(series.col(i).data(), blocks, robust_autoregression(column.head(seen)), column.data());
      panel.standardise(i);
    }
  });
  return panel;
}

}  // namespace msgm::start
