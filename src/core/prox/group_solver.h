#ifndef MSGM_CORE_PROX_GROUP_SOLVER_H
#define MSGM_CORE_PROX_GROUP_SOLVER_H

#include "core/prox/kernel_prox.h"

namespace msgm {

// Minimises  beta' gram beta / 2 - score' beta + sum_g lambda_g |beta_g|  over consecutive groups,
// each with the norm and the bounds of its KernelProx. One solver serves many scores.
class GroupSolver {
 public:
  GroupSolver(const MatrixView& gram, std::vector<KernelProx> groups);

  struct Solution {
    Vector coefficients;
    double penalty = 0;  // sum_g lambda_g |beta_g|
  };

  // Descends from `start` until a round gains less than `tolerance`. Sweeps of exact proximal
  // steps settle the zeros and the bounds; between them a joint ridge step, which majorises the
  // penalty, crosses the narrow valleys of collinear groups.
  Solution solve(const Vector& score, const Vector& lambdas, const Vector& start,
                 double tolerance) const;

 private:
  void sweep(const Vector& lambdas, Vector& b, Vector& residual) const;
  void ridge_step(const Vector& lambdas, Vector& b, Vector& residual) const;
  double penalty(const Vector& lambdas, const Vector& b) const;

  std::vector<KernelProx> groups_;
  Indices offsets_;
  Matrix gram_;  // in the groups' coordinates
};

}  // namespace msgm

#endif
