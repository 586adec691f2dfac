#ifndef MSGM_CORE_PROX_KERNEL_PROX_H
#define MSGM_CORE_PROX_KERNEL_PROX_H

#include "core/base/types.h"

namespace msgm {

struct Bounds {
  double lower = -kInfinity;
  double upper = kInfinity;
};

// Appendix E.2 in any metric. For a kernel a, minimises
//   a' gram a / 2 - score' a + lambda sqrt(a' penalty a)   subject to the bounds on sum(a).
// It works in coordinates b, a = basis b, where gram is the identity and penalty is diagonal.
class KernelProx {
 public:
  KernelProx(const MatrixView& gram, const MatrixView& penalty, Bounds bounds);

  // Penalises a' gram a, with each lag's new contribution to it multiplied by `stretch`.
  static KernelProx standardised(const MatrixView& gram, const Vector& stretch, Bounds bounds = {});

  Index size() const { return diagonal_.size(); }
  const Matrix& basis() const { return basis_; }
  const Matrix& inverse() const { return inverse_; }  // of the basis
  const Vector& diagonal() const { return diagonal_; }
  double penalty_norm(const double* b) const;
  bool is_inside(const double* b, double margin) const;

  // Writes the minimiser for point = basis' score.
  void apply(const double* point, double lambda, double* b) const;

 private:
  KernelProx() = default;
  double shrink(const double* point, double eta, double lambda, double* b) const;

  Matrix basis_;
  Matrix inverse_;
  Vector diagonal_;
  Vector sums_;  // sum(a) = sums' b
  Bounds bounds_;
};

// D'D + floor^2 I over `lags`, where D = d/dp + gamma (p - mu) is centred between lags and sees
// zeros outside them. D alone all but ignores the Gaussian of centre mu and variance 1 / gamma.
Matrix shape_penalty(Range lags, double mu, double gamma);
constexpr double kShapeFloor = 0.15;

}  // namespace msgm

#endif
