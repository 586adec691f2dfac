#include "core/base/truncated.h"

namespace msgm {
namespace {

constexpr Index kSpareColumns = 8;
constexpr Index kIterations = 20;
// Keeps the iterates of a singular matrix at full rank.
constexpr double kRelativeShift = 1e-4;

Matrix orthonormal(const Matrix& basis, const Workers& workers) {
  return outer(basis, invert_lower(cholesky(cross(basis, basis, workers))), workers);
}

Spectrum truncated(const Spectrum& spectrum, Index rank) {
  return {spectrum.values.head(rank), spectrum.vectors.leftCols(rank)};
}

}  // namespace

Spectrum leading_eigen(const MatrixView& matrix, Index rank, Draws& draws, const Workers& workers) {
  const Index width = rank + kSpareColumns;
  if (matrix.rows() <= 2 * width) return truncated(symmetric_eigen(matrix), rank);
  const double shift = kRelativeShift * matrix.norm() + 1e-100;
  Matrix basis = draws.centred(matrix.rows(), width);
  for (Index i = 0; i < kIterations; ++i) {
    basis = orthonormal(product(matrix, basis, workers) + shift * basis, workers);
  }
  const Spectrum inner =
      truncated(symmetric_eigen(cross(basis, product(matrix, basis, workers), workers)), rank);
  return {inner.values, product(basis, inner.vectors, workers)};
}

}  // namespace msgm
