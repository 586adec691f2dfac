#include "core/series/regression.h"

#include "core/base/dense.h"
#include "core/base/kernels.h"

namespace msgm {

namespace {

Matrix lifted(Matrix gram) {
  gram.diagonal().array() += 1e-11 * gram.diagonal().array() + 1e-100;
  return gram;
}

}  // namespace

Matrix solve_regression(const MatrixView& gram, const MatrixView& products) {
  return solve(lifted(gram), products);
}

Partialled::Partialled(const MatrixView& gram, const Indices& fixed, const Indices& rest,
                       const Vector& ridge)
    : gram(select(gram, rest, rest)) {
  Matrix among_fixed = select(gram, fixed, fixed);
  if (ridge.size() > 0) among_fixed.diagonal() += ridge;
  const Matrix shared = select(gram, rest, fixed);
  slopes = solve_regression(among_fixed, shared.transpose());
  add_product(shared, -slopes, this->gram);
}

Vector nested_squares(const MatrixView& gram) {
  Vector squares = cholesky(lifted(gram)).bottomRows(1).transpose().cwiseAbs2();
  for (Index i = squares.size() - 2; i >= 0; --i) squares[i] += squares[i + 1];
  return squares;
}

void add_fitted(const Regressors& regressors, const MatrixView& weights, Range rows,
                MatrixSpan out) {
  std::vector<double*> targets(out.cols());
  for (Index j = 0; j < out.cols(); ++j) targets[j] = out.col(j).data();
  kernels::combine(at_row(regressors, rows.begin).data(), count(regressors), weights.data(), 1,
                   weights.outerStride(), targets.data(), out.cols(), rows.size());
}

Matrix regress(const Regressors& regressors, Range rows, const VectorView& weights,
               const MatrixView& targets) {
  Regressors all = regressors;
  append_lags(all, targets, sequence(targets.cols()), {rows.begin, rows.begin + 1});
  const Matrix sums = weighted_products(regressors, all, rows, weights);
  return solve_regression(sums.leftCols(sums.rows()), sums.rightCols(targets.cols()));
}

double block_variance(const VectorView& scores, Index length) {
  Vector sums((scores.size() + length - 1) / length);
  for (Index b = 0; b < sums.size(); ++b) {
    sums[b] = scores.segment(b * length, std::min(length, scores.size() - b * length)).sum();
  }
  const double used = as_real((sums.array() != 0).count());
  if (used < 2) return sums.squaredNorm();
  return (sums.squaredNorm() - sums.sum() * sums.sum() / used) * used / (used - 1);
}

Vector variance_inflation(const MatrixView& levers, const VectorView& residuals, double variance,
                          Index length) {
  Vector ratios(levers.cols());
  for (Index j = 0; j < ratios.size(); ++j) {
    ratios[j] = block_variance(levers.col(j).cwiseProduct(residuals), length) /
                (levers.col(j).squaredNorm() * variance + 1e-300);
  }
  return ratios.cwiseMax(1);
}

}  // namespace msgm
