#include "core/base/dense.h"

#include <Eigen/Eigenvalues>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "core/base/kernels.h"

namespace msgm {
namespace {

constexpr Index kRowsPerTask = 512;
constexpr Index kColumnsPerTask = 64;

// Where each column starts. A few of them stay off the heap, as small products are many.
template <typename Value>
class Starts {
 public:
  Starts(Value* first, Index columns, Index stride) : many_(columns > kFew ? columns : 0) {
    for (Index j = 0; j < columns; ++j) data()[j] = first + j * stride;
  }
  Value** data() { return many_.empty() ? few_.data() : many_.data(); }

 private:
  static constexpr Index kFew = 16;
  std::array<Value*, kFew> few_{};
  std::vector<Value*> many_;
};

template <typename View>
auto starts_of(View& matrix) {
  return Starts(matrix.data(), matrix.cols(), matrix.outerStride());
}

void add_combined(const MatrixView& in, const double* weights, Index in_stride, Index out_stride,
                  MatrixSpan& out) {
  kernels::combine(starts_of(in).data(), in.cols(), weights, in_stride, out_stride,
                   starts_of(out).data(), out.cols(), in.rows());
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

// `wanted(value)`, or 0 for NaN. A mask does this without the branch that scattered gaps defeat.
template <typename Wanted>
Matrix unless_nan(const MatrixView& values, Wanted wanted) {
  Matrix result(values.rows(), values.cols());
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < values.rows(); ++i) {
      const double value = wanted(values(i, j));
      std::uint64_t bits = 0;
      std::memcpy(&bits, &value, sizeof bits);
      bits &= static_cast<std::uint64_t>(std::isnan(values(i, j))) - 1;
      std::memcpy(&result(i, j), &bits, sizeof bits);
    }
  }
  return result;
}

// Column by column on the vector kernels, which beats Eigen's blocks at the sizes that occur.
bool factor_in_place(Matrix& lower) {
  const Index size = lower.rows();
  Columns done(size);
  Vector weights(size);
  for (Index j = 0; j < size; ++j) {
    for (Index k = 0; k < j; ++k) done[k] = &lower(j, k), weights[k] = -lower(j, k);
    double* column = &lower(j, j);
    kernels::combine(done.data(), j, weights.data(), 1, 0, &column, 1, size - j);
    if (!(*column > 0)) return false;
    lower.col(j).tail(size - j) *= 1 / std::sqrt(*column);
    lower.col(j).head(j).setZero();
  }
  return true;
}

// Eigen's solver for many columns takes long to set up.
template <typename Triangle>
void solve_in_place(const Triangle& triangle, Matrix& right) {
  if (right.size() == 0) return;
  if (right.cols() > 4) return triangle.solveInPlace(right);
  for (Index j = 0; j < right.cols(); ++j) triangle.solveInPlace(right.col(j));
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
  kernels::cross(starts_of(a).data(), a.cols(), starts_of(b).data(), b.cols(), a.rows(), out.data(),
                 out.outerStride());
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
  if (!std::isfinite(matrix.sum())) throw std::runtime_error("A covariance matrix is not finite.");
  Matrix lower = matrix;
  for (double share = 1e-14; !factor_in_place(lower); share *= 100) {
    lower = matrix;
    lower.diagonal().array() += share * std::max(matrix.cwiseAbs().maxCoeff(), 1e-200);
  }
  return lower;
}

Matrix invert_lower(const MatrixView& lower) {
  Matrix inverse = Matrix::Identity(lower.rows(), lower.rows());
  solve_in_place(lower.triangularView<Eigen::Lower>(), inverse);
  return inverse;
}

Matrix solve(const MatrixView& matrix, const MatrixView& right) {
  Matrix result = right;
  const Matrix lower = cholesky(matrix);
  solve_in_place(lower.triangularView<Eigen::Lower>(), result);
  solve_in_place(lower.transpose().triangularView<Eigen::Upper>(), result);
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

Matrix zeroed(const MatrixView& values) {
  if (!std::isnan(values.sum())) return values;
  return unless_nan(values, [](double value) { return value; });
}

Matrix presence(const MatrixView& values) {
  if (!std::isnan(values.sum())) return Matrix::Ones(values.rows(), values.cols());
  return unless_nan(values, [](double) { return 1.0; });
}

Matrix packed(const MatrixView& matrix, const Ranges& rows) {
  Matrix part(total_size(rows), matrix.cols());
  for (Index j = 0; j < part.cols(); ++j) pack(matrix.col(j).data(), rows, part.col(j).data());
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
