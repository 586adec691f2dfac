#ifndef MSGM_BRIDGE_H
#define MSGM_BRIDGE_H

#include <Rcpp/Lightest>
#include <chrono>

#include "core/base/parallel.h"
#include "core/base/types.h"

// Conversions between R's vectors and the core's types.
namespace msgm {

inline Eigen::Map<Matrix> view(Rcpp::NumericMatrix matrix) {
  return {matrix.begin(), matrix.nrow(), matrix.ncol()};
}

inline Eigen::Map<Vector> view(Rcpp::NumericVector vector) {
  return {vector.begin(), vector.size()};
}

inline Rcpp::NumericMatrix to_matrix(const Matrix& matrix) {
  return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()), matrix.data()};
}

inline Rcpp::NumericVector to_vector(const Vector& vector) {
  return {vector.data(), vector.data() + vector.size()};
}

// R counts from 1 and marks "none" NA; the core counts from 0 and marks it -1.
inline Indices from_positions(const Rcpp::IntegerVector& positions) {
  Indices indices;
  indices.reserve(positions.size());
  for (const int position : positions)
    indices.push_back(position == NA_INTEGER ? -1 : position - 1);
  return indices;
}

// The positions in each row of a table that is padded with NA.
inline std::vector<Indices> rows_of_positions(const Rcpp::IntegerMatrix& table) {
  std::vector<Indices> rows(table.nrow());
  for (int j = 0; j < table.ncol(); ++j) {
    for (int i = 0; i < table.nrow(); ++i) {
      if (table(i, j) != NA_INTEGER) rows[i].push_back(table(i, j) - 1);
    }
  }
  return rows;
}

inline Rcpp::IntegerVector to_positions(const Indices& indices) {
  Rcpp::IntegerVector positions(indices.size());
  for (Index i = 0; i < count(indices); ++i) {
    positions[i] = indices[i] < 0 ? NA_INTEGER : static_cast<int>(indices[i] + 1);
  }
  return positions;
}

inline Matrix matrix_of(const Rcpp::List& list, const char* name) {
  return view(Rcpp::as<Rcpp::NumericMatrix>(list[name]));
}

inline Vector vector_of(const Rcpp::List& list, const char* name) {
  return view(Rcpp::as<Rcpp::NumericVector>(list[name]));
}

// From a matrix with each range's first and last row.
inline Ranges to_ranges(const Rcpp::IntegerMatrix& limits) {
  Ranges ranges;
  for (int i = 0; i < limits.nrow(); ++i) ranges.push_back({limits(i, 0) - 1, limits(i, 1)});
  return ranges;
}

// Workers that look for the user's interrupt twenty times a second.
inline Workers r_workers(int threads) {
  using Clock = std::chrono::steady_clock;
  return {threads, [last = Clock::now()]() mutable {
            if (Clock::now() - last < std::chrono::milliseconds(50)) return;
            last = Clock::now();
            // An interrupt or a time limit resumes in R as what it was, once the stack has unwound.
            Rcpp::unwindProtect([] { return R_CheckUserInterrupt(), R_NilValue; });
          }};
}

}  // namespace msgm

#endif
