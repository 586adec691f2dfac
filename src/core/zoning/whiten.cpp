#include "core/zoning/whiten.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/correlations.h"
#include "core/series/robust.h"

namespace msgm {
namespace {

constexpr Index kBlockReadings = 128;
constexpr Index kMostRows = 1 << 14;

Vector whiten(const VectorView& series, const Ranges& blocks, Index spacing) {
  const Vector values = packed(series, blocks);
  const FirstOrder model(values);
  const double stays = tuning::kSmoothing * model.persistence();
  // An innovation over several rows is already smoothed, by half of them on average.
  const double memory = stays / (1 - stays) - as_real(spacing - 1) / 2;
  Vector smooth = through_reservoir(model.innovations(values, tuning::kZoningClip), memory);
  smooth *= std::sqrt(model.observed() / (smooth.squaredNorm() + 1e-100));
  if (spacing == 1) return smooth + 0 * values;
  return carry_forward(smooth + 0 * values, 1) + 0 * interpolate(values, spacing);
}

}  // namespace

Whitened::Whitened(const MatrixView& series, const Ranges& segments, const Workers& workers)
    : spacings(series.cols()) {
  workers.for_each(series.cols(), [&](Index i) {
    spacings[i] = as_real(usual_spacing(observed_runs(series.col(i))));
  });
  spacing = static_cast<Index>(quantile(spacings, 0.25));
  const Index length = kBlockReadings * spacing;
  blocks = spread_sample(segments, length, std::max(kMostRows, 16 * length));
  values.resize(total_size(blocks), series.cols());
  workers.for_each(series.cols(),
                   [&](Index i) { values.col(i) = whiten(series.col(i), blocks, spacing); });
}

Matrix Whitened::attainable(const MatrixView& series, const Indices& sites, Draws& draws,
                            const Workers& workers) const {
  const Matrix dense = (select(spacings, sites).array() == 1).cast<double>();
  if (dense.all()) return outer(dense, dense);
  const Matrix noise = draws.centred(series.rows(), 1);
  Matrix copies(values.rows(), count(sites));
  workers.for_each(count(sites), [&](Index i) {
    const auto read = series.col(sites[i]);
    const double stays = FirstOrder(read).persistence();
    copies.col(i) =
        whiten(through_reservoir(noise, stays / (1 - stays)) + 0 * read, blocks, spacing);
  });
  const Correlations among(copies, copies, workers);
  return among.value.cwiseMax(outer(dense, dense)).cwiseMax(tuning::kLeastAttainable);
}

}  // namespace msgm
