#include "core/series/lagged_products.h"

#include <algorithm>

#include "core/base/kernels.h"

namespace msgm {

namespace {

constexpr Index kTileWidth = 8;

}  // namespace

Columns at_row(const Regressors& regressors, Index row) {
  Columns columns(regressors.size());
  for (Index i = 0; i < count(columns); ++i) {
    columns[i] = regressors[i].series + (row - regressors[i].lag);
  }
  return columns;
}

void append_lags(Regressors& regressors, const MatrixView& series, const Indices& columns,
                 Range lags) {
  for (const Index column : columns) {
    for (Index lag = lags.begin; lag < lags.end; ++lag) {
      regressors.push_back({series.data() + column * series.outerStride(), lag});
    }
  }
}

Regressors lags_of(const MatrixView& series, Range lags) {
  Regressors regressors;
  append_lags(regressors, series, sequence(series.cols()), lags);
  return regressors;
}

Matrix sum_products(const Regressors& left, const Regressors& right, const Ranges& rows) {
  Matrix sums = Matrix::Zero(count(left), count(right));
  for (const Range& range : rows) {
    kernels::cross(at_row(left, range.begin).data(), count(left), at_row(right, range.begin).data(),
                   count(right), range.size(), sums.data(), sums.rows());
  }
  return sums;
}

Matrix weighted_products(const Regressors& left, const Regressors& right, Range rows,
                         const VectorView& weights) {
  if (weights.size() == 0) return sum_products(left, right, {rows});
  constexpr Index kBatch = 512;
  Matrix sums = Matrix::Zero(count(left), count(right));
  Matrix weighted(kBatch + 8, count(left));
  for (Index first = 0; first < rows.size(); first += kBatch) {
    const Index size = std::min(kBatch, rows.size() - first);
    const Columns starts = at_row(left, rows.begin + first);
    for (Index j = 0; j < count(left); ++j) {
      weighted.col(j).head(size) =
          weights.segment(first, size).cwiseProduct(Eigen::Map<const Vector>(starts[j], size));
    }
    kernels::cross(columns_of(weighted).data(), count(left),
                   at_row(right, rows.begin + first).data(), count(right), size, sums.data(),
                   sums.rows());
  }
  return sums;
}

Matrix gathered_products(const Regressors& regressors, const Ranges& rows) {
  constexpr Index kBatch = 256;
  const Index size = count(regressors);
  Matrix sums = Matrix::Zero(size, size);
  if (rows.empty()) return sums;
  Matrix values(kBatch + 8, size);
  Indices batch;
  const auto flush = [&] {
    for (Index j = 0; j < size; ++j) {
      const Regressor& regressor = regressors[j];
      for (Index i = 0; i < count(batch); ++i) {
        values(i, j) = regressor.series[batch[i] - regressor.lag];
      }
    }
    const Index padded = (count(batch) + 7) / 8 * 8;
    values.middleRows(count(batch), padded - count(batch)).setZero();
    add_lower_gram(values.topRows(padded), sums);
    batch.clear();
  };
  for (const Range& range : rows) {
    for (Index t = range.begin; t < range.end; ++t) {
      batch.push_back(t);
      if (count(batch) == kBatch) flush();
    }
  }
  flush();
  return sums.selfadjointView<Eigen::Lower>();
}

LaggedProducts::LaggedProducts(const MatrixView& series, const Ranges& rows, Index max_lag,
                               const std::vector<Indices>& cliques, const Workers& workers)
    : lags_(max_lag + 1),
      tile_of_(series.cols(), -1),
      slot_of_(series.cols()),
      before_(Matrix::Zero(count(rows), series.cols() * lags_)),
      last_(before_) {
  form_tiles(cliques);
  workers.for_each(count(tiles_), [&](Index t) {
    Tile& tile = tiles_[t];
    Regressors now;
    Regressors past;
    append_lags(now, series, tile.columns, {0, 1});
    append_lags(past, series, tile.partners, {0, lags_});
    tile.sums = sum_products(past, now, rows);
  });
  for (Index j = 0; j < series.cols(); ++j) {
    for (Index lag = 1; lag < lags_; ++lag) {
      for (Index r = 0; r < count(rows); ++r) {
        before_(r, j * lags_ + lag) = series(rows[r].begin - lag, j);
        last_(r, j * lags_ + lag) = series(rows[r].end - lag, j);
      }
    }
  }
}

void LaggedProducts::form_tiles(const std::vector<Indices>& cliques) {
  const auto place = [&](Index column) {
    if (tile_of_[column] >= 0) return;
    if (tiles_.empty() || count(tiles_.back().columns) == kTileWidth) tiles_.emplace_back();
    tile_of_[column] = count(tiles_) - 1;
    slot_of_[column] = count(tiles_.back().columns);
    tiles_.back().columns.push_back(column);
  };
  // Fill a tile from each clique in turn, then place the stragglers.
  for (const Indices& clique : cliques) {
    if (tile_of_[clique.front()] >= 0) continue;
    tiles_.emplace_back();
    for (const Index column : clique) {
      if (count(tiles_.back().columns) < kTileWidth) place(column);
    }
  }
  std::vector<Indices> cliques_of(tiles_.size());
  for (Index c = 0; c < count(cliques); ++c) {
    for (const Index column : cliques[c]) {
      place(column);
      cliques_of.resize(tiles_.size());
      Indices& own = cliques_of[tile_of_[column]];
      if (own.empty() || own.back() != c) own.push_back(c);
    }
  }
  Indices seen_by(tile_of_.size(), -1);
  for (Index t = 0; t < count(tiles_); ++t) {
    for (const Index c : cliques_of[t]) {
      for (const Index column : cliques[c]) {
        if (seen_by[column] != t) tiles_[t].partners.push_back(column);
        seen_by[column] = t;
      }
    }
    std::sort(tiles_[t].partners.begin(), tiles_[t].partners.end());
  }
}

const double* LaggedProducts::first_row(Index i, Index j) const {
  const Tile& tile = tiles_[tile_of_[i]];
  const auto partner = std::lower_bound(tile.partners.begin(), tile.partners.end(), j);
  return tile.sums.col(slot_of_[i]).data() + (partner - tile.partners.begin()) * lags_;
}

Matrix LaggedProducts::gram(const Indices& columns) const {
  const Index size = count(columns) * lags_;
  const Index ranges = before_.rows();
  // One step down a diagonal gains the product before each range and loses its last.
  Matrix ends(size, 2 * ranges);
  for (Index i = 0; i < count(columns); ++i) {
    ends.block(i * lags_, 0, lags_, ranges) =
        before_.middleCols(columns[i] * lags_, lags_).transpose();
    ends.block(i * lags_, ranges, lags_, ranges) =
        last_.middleCols(columns[i] * lags_, lags_).transpose();
  }
  Matrix signed_ends = ends;
  signed_ends.rightCols(ranges) *= -1;
  Matrix result = Matrix::Zero(size, size);
  add_outer(ends, signed_ends, result);
  for (Index i = 0; i < count(columns); ++i) {
    for (Index j = 0; j < count(columns); ++j) {
      const double* sums = first_row(columns[i], columns[j]);
      for (Index lag = 0; lag < lags_; ++lag) {
        result(j * lags_ + lag, i * lags_) = result(i * lags_, j * lags_ + lag) = sums[lag];
      }
    }
  }
  for (Index b = 0; b < size; ++b) {
    if (b % lags_ == 0) continue;
    for (Index first = 0; first < size; first += lags_) {
      for (Index a = first + 1; a < first + lags_; ++a) result(a, b) += result(a - 1, b - 1);
    }
  }
  return result;
}

}  // namespace msgm
