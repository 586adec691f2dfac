#include "core/zoning/whiten.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"

namespace msgm::start {
namespace {

constexpr Index kBlocks = 128;
constexpr Index kBlockRows = 128;
constexpr Index kSitesPerTask = 16;

// The step at which the best-read quarter of the sites are read.
Index network_spacing(Indices spacings) {
  const auto quartile = spacings.begin() + count(spacings) / 4;
  std::nth_element(spacings.begin(), quartile, spacings.end());
  return *quartile;
}

// Of a long record, blocks that are a power of 2 apart, so that a few rows more do not move them.
Ranges chosen_rows(Index rows) {
  Index stride = kBlockRows;
  while (stride * kBlocks < rows) stride *= 2;
  Ranges blocks;
  for (Index first = 0; first < rows; first += stride)
    extend(blocks, {first, std::min(first + kBlockRows, rows)});
  return blocks;
}

}  // namespace

Panel whiten(const MatrixView& series, const Workers& workers) {
  Indices spacings(series.cols());
  workers.for_each(series.cols(),
                   [&](Index i) { spacings[i] = usual_spacing(observed_runs(series.col(i))); });
  const Index spacing = network_spacing(spacings);
  // The rows in step with the first site's readings, which then need no interpolation.
  const Ranges runs = observed_runs(series.col(0));
  const Index phase = runs.empty() ? 0 : runs[runs.size() / 2].begin % spacing;
  const Index rows = (series.rows() - phase + spacing - 1) / spacing;
  const Ranges blocks = chosen_rows(rows);
  Panel panel(total_size(blocks), series.cols());
  workers.for_blocks(series.cols(), kSitesPerTask, [&](Range sites) {
    for (Index i = sites.begin; i < sites.end; ++i) {
      auto column = panel.values.col(i);
      panel.spacing[i] = (spacings[i] + spacing - 1) / spacing;
      if (spacing == 1) {
        pack(series.col(i).data(), blocks, column.data());
      } else {
        const Vector bridged = interpolate(series.col(i), spacing);
        const Vector thinned = Eigen::Map<const Vector, 0, Eigen::InnerStride<>>(
            bridged.data() + phase, rows, Eigen::InnerStride<>(spacing));
        pack(thinned.data(), blocks, column.data());
      }
      const FirstOrder model(column);
      const Vector innovations = model.innovations(column, tuning::kZoningClip);
      const double smoothing = std::pow(tuning::kSmoothing, spacing) * model.persistence();
      double smooth = 0;
      for (Index t = 0; t < column.size(); ++t) {
        smooth = smoothing * smooth + innovations[t];
        if (!std::isnan(column[t])) column[t] = smooth;
      }
      panel.standardise(i);
    }
  });
  return panel;
}

}  // namespace msgm::start
