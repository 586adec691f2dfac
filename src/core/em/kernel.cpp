#include "core/em/kernel.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/regression.h"

namespace msgm {

Matrix Kernel::shape_metric() const {
  return cross(basis,
               product(shape_penalty(lags, shape.centre, 1 / (shape.width * shape.width)), basis));
}

double Kernel::penalty() const {
  const double prior = ridge.dot(coefficients.cwiseAbs2());
  if (lambda == 0) return prior;
  return prior + lambda * std::sqrt(coefficients.dot(shape_metric().lazyProduct(coefficients)));
}

Vector own_lag_ridge(Index lags) {
  Vector ridge = Vector::Constant(lags, tuning::kLaterLagPrecision);
  if (lags > 0) ridge[0] = tuning::kFirstLagPrecision;
  return ridge;
}

Kernel block_kernel(Index from, Index to, const Ranges& blocks, Bounds bounds) {
  const Range lags{blocks.front().begin, blocks.back().end};
  Matrix basis = Matrix::Zero(lags.size(), count(blocks));
  for (Index j = 0; j < count(blocks); ++j) {
    basis.col(j)
        .segment(blocks[j].begin - lags.begin, blocks[j].size())
        .setConstant(1 / as_real(blocks[j].size()));
  }
  return {from, to, lags, basis, bounds, own_lag_ridge(basis.cols())};
}

Kernel shaped_kernel(Index from, Index to, Range lags, const Shape& shape, Bounds bounds) {
  const Index spacing = shape.spacing();
  Matrix basis = Matrix::Zero(lags.size(), (lags.size() - 2 + spacing) / spacing + 1);
  for (Index j = 0; j < basis.cols(); ++j) {
    for (Index i = 0; i < lags.size(); ++i)
      basis(i, j) = as_real(std::max<Index>(spacing - std::abs(i - j * spacing), 0));
    basis.col(j) /= basis.col(j).sum();
  }
  const Vector ridge = Vector::Constant(basis.cols(), tuning::kFirstLagPrecision);
  return {from, to, lags, basis, bounds, ridge, shape};
}

void reshape(Kernel& kernel, const VectorView& slope) {
  const Range lags = kernel.lags;
  if (kernel.coefficients.isZero(0)) {
    double steepest = -kInfinity;
    for (Index lag = lags.begin; lag < lags.end; ++lag) {
      // Diffusion widens a kernel with the square root of its delay.
      const Shape shape{as_real(lag), std::sqrt(as_real(lag + 1) / 2)};
      const double along = shape.over(lags).dot(slope);
      const double pull = kernel.bounds.lower < 0 ? std::abs(along) : along;
      if (pull > steepest) steepest = pull, kernel.shape = shape;
    }
    return;
  }
  // D a = differences + gamma (lag - mu) means, which is linear in gamma and gamma mu.
  Vector padded = Vector::Zero(lags.size() + 2);
  padded.segment(1, lags.size()) = kernel.weights();
  const Index size = lags.size() + 1;
  Matrix design(size, 2);
  design.col(1) = (padded.head(size) + padded.tail(size)) / 2;
  design.col(0) = -design.col(1).cwiseProduct(
      Vector::LinSpaced(size, as_real(lags.begin) - 0.5, as_real(lags.end) - 0.5));
  const Vector best =
      solve_regression(cross(design, design), cross(design, padded.tail(size) - padded.head(size)));
  if (!(best[0] > 0)) return;
  kernel.shape = {best[1] / best[0], 1 / std::sqrt(best[0])};
}

void write_kernels(const Kernels& kernels, Model& model) {
  model.global.assign(model.zone_noise.rows(), {});
  for (const Kernel& kernel : kernels) {
    Equation& equation = model.global[kernel.to];
    const Equation terms = kernel_terms(kernel.from, kernel.lags.begin, kernel.weights());
    equation.insert(equation.end(), terms.begin(), terms.end());
  }
}

}  // namespace msgm
