#ifndef MSGM_CORE_BASE_DENSE_H
#define MSGM_CORE_BASE_DENSE_H

#include "core/base/parallel.h"
#include "core/base/types.h"

// Dense products on the vector kernels, and the decompositions, compiled once.
namespace msgm {

using Columns = std::vector<const double*>;

// Where each column starts, at `row`.
Columns columns_of(const MatrixView& matrix, Index row = 0);

void add_product(const MatrixView& a, const MatrixView& b, MatrixSpan out);     // out += a b
void add_outer(const MatrixView& a, const MatrixView& b, MatrixSpan out);       // out += a b'
void add_cross(const MatrixView& a, const MatrixView& b, MatrixSpan out);       // out += a' b
Matrix product(const MatrixView& a, const MatrixView& b, const Workers& = {});  // a b
Matrix outer(const MatrixView& a, const MatrixView& b, const Workers& = {});    // a b'
Matrix cross(const MatrixView& a, const MatrixView& b, const Workers& = {});    // a' b

// out += a' a, on and below the diagonal. What lies above it is left undefined.
void add_lower_gram(const MatrixView& a, MatrixSpan out);

// The lower factor L of a positive semi-definite matrix L L'. One that rounding has left
// singular, or just short of that, gets the smallest ridge in powers of 100 that lets it factor.
Matrix cholesky(const MatrixView& matrix);
Matrix invert_lower(const MatrixView& lower);
// matrix^-1 right, for a positive semi-definite matrix, by cholesky().
Matrix solve(const MatrixView& matrix, const MatrixView& right);

// The factor F of F F' with as many columns as the matrix has rank, and the row at which each
// column starts: F is lower triangular in those rows. A direction counts while it keeps more than
// a tiny share of its entry in `reference`.
struct RankFactor {
  Matrix factor;
  Indices pivots;
};
RankFactor pivoted_cholesky(const MatrixView& matrix, const Vector& reference);

Matrix select(const MatrixView& matrix, const Indices& rows, const Indices& columns);
Matrix select(const MatrixView& matrix, const Indices& rows);
Matrix select_columns(const MatrixView& matrix, const Indices& columns);

// The values with 0 for NaN, and 1 where they are not NaN.
Matrix zeroed(const MatrixView& values);
Matrix presence(const MatrixView& values);

// The `rows` of a matrix, end to end.
Matrix packed(const MatrixView& matrix, const Ranges& rows);

// One over each column's length, which is finite for a column of zeros.
inline Vector inverse_norms(const MatrixView& matrix) {
  return (matrix.colwise().norm().array() + 1e-100).inverse();
}

// The places of `values` from the greatest down, with ties as they come.
Indices falling_order(const VectorView& values);

struct Spectrum {
  Vector values;  // falling
  Matrix vectors;
};
Spectrum symmetric_eigen(const MatrixView& matrix);

}  // namespace msgm

#endif
