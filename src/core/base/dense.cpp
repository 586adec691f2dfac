#include "core/base/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <stdexcept>

#include "core/base/kernels.h"

namespace msgm {
namespace {

constexpr Index kRowsPerTask = 512;
constexpr Index kColumnsPerTask = 64;

void add_combined(const MatrixView& in, const double* weights, Index in_stride, Index out_stride,
                  MatrixSpan& out) {
  std::vector<double*> targets(out.cols());
  for (Index j = 0; j < out.cols(); ++j) targets[j] = out.data() + j * out.outerStride();
  kernels::combine(columns_of(in).data(), in.cols(), weights, in_stride, out_stride, targets.data(),
                   out.cols(), in.rows());
}

template <typename Add>
Matrix by_rows(const MatrixView& a, const MatrixView& b, Index columns, const Workers& workers,
               Add add) {
  Matrix out = Matrix::Zero(a.rows(), columns);
  workers.for_blocks(a.rows(), kRowsPerTask, [&](Range rows) {
    add(a.middleRows(rows.begin, rows.size()), b, out.middleRows(rows.begin, rows.size()));
  });
  return out;
}

}  // namespace

Columns columns_of(const MatrixView& matrix, Index row) {
  Columns columns(matrix.cols());
  for (Index j = 0; j < matrix.cols(); ++j) {
    columns[j] = matrix.data() + j * matrix.outerStride() + row;
  }
  return columns;
}

void add_product(const MatrixView& a, const MatrixView& b, MatrixSpan out) {
  add_combined(a, b.data(), 1, b.outerStride(), out);
}

void add_outer(const MatrixView& a, const MatrixView& b, MatrixSpan out) {
  add_combined(a, b.data(), b.outerStride(), 1, out);
}

void add_cross(const MatrixView& a, const MatrixView& b, MatrixSpan out) {
  kernels::cross(columns_of(a).data(), a.cols(), columns_of(b).data(), b.cols(), a.rows(),
                 out.data(), out.outerStride());
}

void add_lower_gram(const MatrixView& a, MatrixSpan out) {
  for (Index j = 0; j < a.cols(); j += 8) {
    const Index width = std::min<Index>(8, a.cols() - j);
    add_cross(a.rightCols(a.cols() - j), a.middleCols(j, width),
              out.block(j, j, a.cols() - j, width));
  }
}

Matrix product(const MatrixView& a, const MatrixView& b, const Workers& workers) {
  return by_rows(a, b, b.cols(), workers, add_product);
}

Matrix outer(const MatrixView& a, const MatrixView& b, const Workers& workers) {
  return by_rows(a, b, b.rows(), workers, add_outer);
}

Matrix cross(const MatrixView& a, const MatrixView& b, const Workers& workers) {
  Matrix out = Matrix::Zero(a.cols(), b.cols());
  workers.for_blocks(a.cols(), kColumnsPerTask, [&](Range part) {
    add_cross(a.middleCols(part.begin, part.size()), b, out.middleRows(part.begin, part.size()));
  });
  return out;
}

Matrix cholesky(const MatrixView& matrix) {
  if (matrix.size() == 0) return matrix;
  if (!matrix.allFinite()) throw std::runtime_error("A covariance matrix is not finite.");
  const double scale = std::max(matrix.cwiseAbs().maxCoeff(), 1e-200);
  Eigen::LLT<Matrix> factor(matrix);
  for (double ridge = 1e-14 * scale; factor.info() != Eigen::Success; ridge *= 100) {
    Matrix lifted = matrix;
    lifted.diagonal().array() += ridge;
    factor.compute(lifted);
  }
  return factor.matrixL();
}

Matrix invert_lower(const MatrixView& lower) {
  Matrix inverse = Matrix::Identity(lower.rows(), lower.rows());
  if (lower.size() > 0) lower.triangularView<Eigen::Lower>().solveInPlace(inverse);
  return inverse;
}

Matrix solve(const MatrixView& matrix, const MatrixView& right) {
  Matrix result = right;
  if (result.size() == 0) return result;
  const Matrix lower = cholesky(matrix);
  lower.triangularView<Eigen::Lower>().solveInPlace(result);
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(result);
  return result;
}

RankFactor pivoted_cholesky(const MatrixView& matrix, const Vector& reference) {
  const Index size = matrix.rows();
  Matrix factor(size, size);
  Indices pivots;
  Vector left = matrix.diagonal();
  const Vector scale = reference.cwiseMax(1e-300).cwiseInverse();
  for (Index k = 0, pivot = 0; k < size && left.cwiseProduct(scale).maxCoeff(&pivot) > 1e-12; ++k) {
    factor.col(k) = matrix.col(pivot);
    add_outer(factor.leftCols(k), -factor.block(pivot, 0, 1, k), factor.col(k));
    factor.col(k) /= std::sqrt(left[pivot]);
    for (const Index done : pivots) factor(done, k) = 0;
    left -= factor.col(k).cwiseAbs2();
    left[pivot] = 0;
    pivots.push_back(pivot);
  }
  return {factor.leftCols(count(pivots)), pivots};
}

Matrix select(const MatrixView& matrix, const Indices& rows, const Indices& columns) {
  Matrix part(count(rows), count(columns));
  for (Index j = 0; j < part.cols(); ++j) {
    for (Index i = 0; i < part.rows(); ++i) part(i, j) = matrix(rows[i], columns[j]);
  }
  return part;
}

Matrix select(const MatrixView& matrix, const Indices& rows) {
  return select(matrix, rows, sequence(matrix.cols()));
}

Matrix select_columns(const MatrixView& matrix, const Indices& columns) {
  Matrix part(matrix.rows(), count(columns));
  for (Index j = 0; j < part.cols(); ++j) part.col(j) = matrix.col(columns[j]);
  return part;
}

Indices falling_order(const VectorView& values) {
  Indices order = sequence(values.size());
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return values[a] > values[b]; });
  return order;
}

Spectrum symmetric_eigen(const MatrixView& matrix) {
  if (matrix.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix);
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

}  // namespace msgm
