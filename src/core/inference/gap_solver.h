#ifndef MSGM_CORE_INFERENCE_GAP_SOLVER_H
#define MSGM_CORE_INFERENCE_GAP_SOLVER_H

#include <stdexcept>

#include "core/inference/preconditioner.h"
#include "core/inference/smoother.h"

namespace msgm {

struct OverBudget : std::runtime_error {
  OverBudget() : std::runtime_error("The values in the gaps did not converge.") {}
};

// The posterior mean given the rows read so far, by conjugate gradients. It has no covariance, so
// time and memory are linear in the number of gaps. After further rows it solves again over the
// latest rows only, and widens that window until the residual left before it is negligible too.
class GapSolver {
 public:
  // The error left in a row is about `tolerance` posterior standard deviations. Throws OverBudget
  // once the iterations have cost `budget`, in the unit of NormalEquations::cost().
  GapSolver(const NormalEquations& equations, double tolerance, double budget);

  void read(Index rows);  // in all

  Vector state() const;     // as Filter::mean()
  Smoothed result() const;  // only its `zones` and `gaps`

 private:
  bool solve(Range window);
  auto part(Vector& values, Range rows) const {
    const Index first = equations_.place(rows.begin);
    return values.segment(first, equations_.place(rows.end) - first);
  }
  Range with_reach(Range rows) const;

  const NormalEquations& equations_;
  Preconditioner preconditioner_;
  double tolerance_;
  double budget_;
  Index rows_ = 0;
  Vector solution_;
  Vector residual_;
  Vector direction_;
  Vector scratch_;
};

}  // namespace msgm

#endif
