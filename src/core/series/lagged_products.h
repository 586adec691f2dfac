#ifndef MSGM_CORE_SERIES_LAGGED_PRODUCTS_H
#define MSGM_CORE_SERIES_LAGGED_PRODUCTS_H

#include "core/base/dense.h"

namespace msgm {

// A series read `lag` steps late.
struct Regressor {
  const double* series = nullptr;
  Index lag = 0;
};
using Regressors = std::vector<Regressor>;

// Appends lags lags.begin, ..., lags.end - 1 of each of `columns`, column by column.
void append_lags(Regressors& regressors, const MatrixView& series, const Indices& columns,
                 Range lags);

// The same for all the columns.
Regressors lags_of(const MatrixView& series, Range lags = {0, 1});

// Where each regressor's value for `row` is.
Columns at_row(const Regressors& regressors, Index row);

// The sums over `rows` of each left regressor times each right one.
Matrix sum_products(const Regressors& left, const Regressors& right, const Ranges& rows);

// The same over one range, with a weight for each of its rows, or none.
Matrix weighted_products(const Regressors& left, const Regressors& right, Range rows,
                         const VectorView& weights);

// As sum_products(regressors, regressors, rows), for many short ranges.
Matrix gathered_products(const Regressors& regressors, const Ranges& rows);

// Sums over `rows` of series_i[t - a] * series_j[t - b] for lags a, b up to `max_lag`. Only
// a = 0 is summed; the rest follow along the diagonals from the ends of the ranges, exactly.
// Each range must start at least `max_lag` rows into the series.
class LaggedProducts {
 public:
  // Covers every pair of columns that share one of `cliques`. Clique i should list the columns
  // nearest to column i first, which lets near columns share their passes over the data.
  LaggedProducts(const MatrixView& series, const Ranges& rows, Index max_lag,
                 const std::vector<Indices>& cliques, const Workers& workers);

  // The Gram matrix of lags 0, ..., max_lag of `columns`, in the order of append_lags().
  Matrix gram(const Indices& columns) const;

 private:
  struct Tile {
    Indices columns;
    Indices partners;  // sorted
    Matrix sums;       // (partner, lag) x column
  };
  void form_tiles(const std::vector<Indices>& cliques);
  const double* first_row(Index i, Index j) const;

  Index lags_;  // max_lag + 1
  std::vector<Tile> tiles_;
  Indices tile_of_;
  Indices slot_of_;
  Matrix before_;  // range x (column, lag): the values before each range's first row
  Matrix last_;    // the same before each range's end
};

}  // namespace msgm

#endif
