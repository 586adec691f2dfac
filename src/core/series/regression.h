#ifndef MSGM_CORE_SERIES_REGRESSION_H
#define MSGM_CORE_SERIES_REGRESSION_H

#include "core/series/lagged_products.h"

namespace msgm {

// gram^-1 products. Exactly collinear variables share their weight.
Matrix solve_regression(const MatrixView& gram, const MatrixView& products);

// A regression's Gram matrix with the variables `fixed` regressed out of the `rest`: the Schur
// complement. `ridge` is empty, or is added to the diagonal of the fixed ones.
struct Partialled {
  Partialled(const MatrixView& gram, const Indices& fixed, const Indices& rest,
             const Vector& ridge = {});

  Matrix slopes;  // fixed x rest
  Matrix gram;    // of the rest
};

// The last variable's residual squares after the first 0, 1, 2, ... of the others.
Vector nested_squares(const MatrixView& gram);

// out += regressors * weights, over `rows`.
void add_fitted(const Regressors& regressors, const MatrixView& weights, Range rows,
                MatrixSpan out);

// The slopes of `targets` on the regressors over `rows`. `weights` has one for each row, or is
// empty.
Matrix regress(const Regressors& regressors, Range rows, const VectorView& weights,
               const MatrixView& targets);

// The variance of the sum of `scores`, from their sums in blocks of `length` rows. Unlike the
// textbook one, it holds where they are autocorrelated or come in bursts.
double block_variance(const VectorView& scores, Index length);

// For estimates that are the sums of each column of `levers` times the `residuals`: how many times
// their textbook variance that from blocks is, and at least 1.
Vector variance_inflation(const MatrixView& levers, const VectorView& residuals, double variance,
                          Index length);

}  // namespace msgm

#endif
