#include "core/series/gaps.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace msgm {

Ranges rows_where(const VectorView& series, const Ranges& rows, bool gap) {
  constexpr Index kChunk = 128;
  Ranges found;
  Index edges[kChunk + 2];
  for (const Range& range : rows) {
    for (Index first = range.begin; first < range.end; first += kChunk) {
      const Index end = std::min(first + kChunk, range.end);
      const bool whole = !std::isnan(series.segment(first, end - first).sum());
      // Scattered gaps would defeat the branch predictor, so every row is written and few are kept.
      Index size = 0;
      bool inside = false;
      for (Index t = first; t < (whole ? first + 1 : end); ++t) {
        const bool wanted = std::isnan(series[t]) == gap;
        edges[size] = t;
        size += static_cast<Index>(wanted != std::exchange(inside, wanted));
      }
      edges[size] = end;
      for (Index i = 0; i < size; i += 2) extend(found, {edges[i], edges[i + 1]});
    }
  }
  return found;
}

Ranges spread_sample(const Ranges& rows, Index length, Index most) {
  Index stride = length;
  while (stride * most < total_size(rows) * length) stride *= 2;
  Ranges sample;
  for (const auto [begin, end] : rows) {
    for (Index first = begin; first < end; first += stride)
      extend(sample, {first, std::min(first + length, end)});
  }
  return sample;
}

Index usual_spacing(const Ranges& runs) {
  const Index ones = total_size(runs) - count(runs);
  const Index middle = (total_size(runs) - 2) / 2;
  if (runs.size() < 2 || middle < ones) return 1;
  Indices steps;
  for (Index i = 1; i < count(runs); ++i) steps.push_back(runs[i].begin - runs[i - 1].end + 1);
  std::nth_element(steps.begin(), steps.begin() + (middle - ones), steps.end());
  return steps[middle - ones];
}

Matrix pair_sums(const MatrixView& series) {
  return Matrix::NullaryExpr(series.rows() / 2, series.cols(), [&](Index t, Index j) {
    return series(2 * t, j) + series(2 * t + 1, j);
  });
}

Matrix with_margins(const MatrixView& series, Index margin) {
  Matrix padded(series.rows() + 2 * margin, series.cols());
  for (Index j = 0; j < series.cols(); ++j) {
    padded.col(j) << Vector::Constant(margin, series(0, j)), series.col(j),
        Vector::Constant(margin, series(series.rows() - 1, j));
  }
  return padded;
}

Vector bridge(Vector series, double persistence, Index longest) {
  for (const auto [first, end] : rows_where(series, {{0, series.size()}}, true)) {
    for (Index t = first; t < end && end - first <= longest; ++t) {
      const double a = first > 0 ? std::pow(persistence, as_real(t - first + 1)) : 0;
      const double b = end < series.size() ? std::pow(persistence, as_real(end - t)) : 0;
      series[t] = ((a > 0 ? a * (1 - b * b) * series[first - 1] : 0) +
                   (b > 0 ? b * (1 - a * a) * series[end] : 0)) /
                  (1 - a * a * b * b);
    }
  }
  return series;
}

Vector carry_forward(Vector series, double persistence) {
  for (Index t = std::isnan(series.sum()) ? 0 : series.size(); t < series.size(); ++t) {
    if (std::isnan(series[t])) series[t] = t > 0 ? persistence * series[t - 1] : 0;
  }
  return series;
}

}  // namespace msgm
