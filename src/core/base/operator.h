#ifndef MSGM_CORE_BASE_OPERATOR_H
#define MSGM_CORE_BASE_OPERATOR_H

#include <utility>

#include "core/base/dense.h"
#include "core/base/kernels.h"

namespace msgm {

// A matrix that is applied to one vector after another, without allocating.
class Operator {
 public:
  Operator() = default;
  explicit Operator(Matrix matrix) : matrix_(std::move(matrix)), columns_(columns_of(matrix_)) {}
  Operator(const Operator&) = delete;
  Operator(Operator&&) = default;
  Operator& operator=(const Operator&) = delete;
  Operator& operator=(Operator&&) = default;
  ~Operator() = default;

  const Matrix& matrix() const { return matrix_; }

  // out += matrix in
  void add(const double* in, double* out) const {
    kernels::combine(columns_.data(), matrix_.cols(), in, 1, 0, &out, 1, matrix_.rows());
  }

  // out += matrix' in
  void add_transposed(const double* in, double* out) const {
    kernels::cross(columns_.data(), matrix_.cols(), &in, 1, matrix_.rows(), out, 0);
  }

 private:
  Matrix matrix_;
  Columns columns_;
};

}  // namespace msgm

#endif
