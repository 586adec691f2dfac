#include "core/series/mean_model.h"

#include <cmath>
#include <cstdint>
#include <limits>

#include "core/base/dense.h"

namespace msgm {

namespace {

constexpr Index kSitesPerTask = 8;

double key_of(const VectorView& series) {
  std::uint64_t moves = 0;
  double last = NAN;
  for (Index t = 0, seen = 0; t < series.size() && seen < 64; ++t) {
    if (std::isnan(series[t]) || series[t] == last) continue;
    moves = 2 * moves + static_cast<std::uint64_t>(series[t] > last);
    last = series[t];
    ++seen;
  }
  // Multiplying by 2^64 over the golden ratio spreads similar patterns apart.
  return static_cast<double>((moves * 0x9e3779b97f4a7c15U) >> 11);
}

}  // namespace

SiteSummary summarise_sites(const MatrixView& values, const Workers& workers) {
  const Vector zeros = Vector::Zero(values.cols());
  SiteSummary summary{zeros, zeros, zeros, zeros};
  workers.for_each(values.cols(), [&](Index site) {
    Vector series = zeroed(values.col(site));
    const Vector present = presence(values.col(site));
    const double observed = summary.observed[site] = present.sum();
    // Working in units of the largest value keeps the squares of any unit in range.
    const double unit = series.cwiseAbs().maxCoeff();
    if (unit < std::numeric_limits<double>::min()) return;
    series *= 1 / unit;
    const double mean = series.sum() / observed;
    series -= mean * present;
    const double variance = series.squaredNorm() / observed;
    summary.centre[site] = mean * unit;
    if (series.maxCoeff() < 1e-13 || series.minCoeff() > -1e-13) return;
    summary.scale[site] = std::sqrt(variance) * unit;
    summary.key[site] = key_of(values.col(site));
  });
  return summary;
}

void standardise(const MatrixView& values, const Indices& columns, const VectorView& centre,
                 const VectorView& scale, const MatrixView& waves, const MatrixView& amplitudes,
                 MatrixSpan out, const Workers& workers) {
  workers.for_blocks(count(columns), kSitesPerTask, [&](Range block) {
    for (Index i = block.begin; i < block.end; ++i) {
      out.col(i) = (values.col(columns[i]).array() - centre[i]) * (1 / scale[i]);
    }
    add_product(waves, -amplitudes.middleCols(block.begin, block.size()),
                out.middleCols(block.begin, block.size()));
  });
}

Amplitudes fit_waves(const MatrixView& values, const Indices& columns, const VectorView& centre,
                     const VectorView& scale, const MatrixView& waves, const Ranges& batches,
                     const Workers& workers) {
  Amplitudes result{Matrix(waves.cols(), count(columns)), Matrix(waves.cols(), count(columns))};
  const Vector clock = Vector::LinSpaced(values.rows(), -1, 1);
  workers.for_each(count(columns), [&](Index site) {
    const Vector present = presence(values.col(columns[site]));
    Vector series =
        (zeroed(values.col(columns[site])) - centre[site] * present) * (1 / scale[site]);
    const Vector slope = (clock.array() - clock.dot(present) / present.sum()) * present.array();
    series -= slope * (slope.dot(series) / slope.squaredNorm());
    Matrix sums = Matrix::Zero(waves.cols(), count(batches));
    Vector shares(count(batches));
    for (Index b = 0; b < count(batches); ++b) {
      const auto [first, end] = batches[b];
      add_cross(waves.middleRows(first, end - first), series.segment(first, end - first),
                sums.col(b));
      shares[b] = present.segment(first, end - first).sum();
    }
    const double observed = std::max(shares.sum(), 1.0);
    shares /= observed;
    sums *= 2 / observed;
    const Vector amplitudes = result.values.col(site) = sums.rowwise().sum();
    add_outer(amplitudes, -shares, sums);
    const double freedom = 1 - shares.squaredNorm();
    result.variances.col(site) = freedom > 0.3 ? Vector(sums.rowwise().squaredNorm() / freedom)
                                               : Vector(amplitudes.cwiseAbs2());
  });
  return result;
}

}  // namespace msgm
