#ifndef MSGM_CORE_EM_NEIGHBOURS_H
#define MSGM_CORE_EM_NEIGHBOURS_H

#include "core/prox/group_solver.h"

namespace msgm {

// One series regressed on groups of lags, a group for each neighbour. Minimises
//   squares / 2 + threshold * sum over groups of |group|,
// where |group| is the length of what the group explains, with what lag l adds stretched by
// sqrt(l).
class NeighbourRegression {
 public:
  // `gram` is of the groups, and then the target. A solution is within about `tolerance` of the
  // greatest log likelihood.
  NeighbourRegression(const Matrix& gram, Index lags, double tolerance);

  GroupSolver::Solution solve(double threshold, const Vector& start, double variance) const;
  // From 0, at a `threshold` in standard errors. Returns the weights of the groups and the target
  // that leave the residual.
  Vector select(double threshold, double variance) const;

  // A threshold in standard errors, for a target with this `variance`. Where few neighbours stand
  // out it admits only sure ones. The more do, the lower it is, as many weak links then forecast
  // better than a few strong ones.
  double automatic_threshold(double variance) const;

 private:
  Index lags_;
  double tolerance_;
  Vector score_;
  std::vector<KernelProx> groups_;
  Matrix among_;
  std::vector<double> pulls_;  // the threshold below which each group would enter alone
};

}  // namespace msgm

#endif
