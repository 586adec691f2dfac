#include "core/fit/start_whiten.h"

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
// The share of a site's persistence that smoothing puts back.
constexpr double kSmoothing = 0.6;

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

// A series that mostly rests at one value has no quantile to speak of, and gets its largest value.
double spread(const Vector& values) {
  const double typical = quantile(values.cwiseAbs(), kSpreadQuantile);
  return typical > 0 ? typical : values.cwiseAbs().maxCoeff();
}

struct Autoregression {
  double centre = 0;
  double persistence = 0;
  double limit = HUGE_VAL;  // of an innovation
};

// From pairs of successive observations. The golden ratio spreads them over the record without
// falling into step with a cycle.
Autoregression robust_autoregression(const VectorView& seen) {
  const Index pairs = seen.size() - 1;
  if (pairs < 2) return {};
  const Index probes = std::min(pairs, kProbes);
  Vector before(probes), after(probes);
  for (Index i = 0; i < probes; ++i) {
    const double turns = 0.6180339887498949 * static_cast<double>(i);
    const double share = turns - std::floor(turns);
    const Index t = probes == pairs ? i : static_cast<Index>(share * static_cast<double>(pairs));
    before[i] = seen[t];
    after[i] = seen[t + 1];
  }
  Autoregression model;
  model.centre = quantile(before, 0.5);
  before.array() -= model.centre;
  after.array() -= model.centre;
  const double sum = std::pow(spread(after + before), 2);
  const double difference = std::pow(spread(after - before), 2);
  if (sum == 0 || difference == 0) return model;
  model.persistence = std::clamp((sum - difference) / (sum + difference), 0.0, 0.9999);
  model.limit = kClip * spread(after - model.persistence * before);
  return model;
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
