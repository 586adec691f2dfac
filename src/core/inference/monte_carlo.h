#ifndef MSGM_CORE_INFERENCE_MONTE_CARLO_H
#define MSGM_CORE_INFERENCE_MONTE_CARLO_H

#include "core/inference/gap_solver.h"

// What needs the inverse or the determinant of the posterior precision H, from perturbed solves.
// The draws have a fixed seed, so the results are the same each time.

namespace msgm {

struct Estimate {
  double value = 0;
  double error = 0;  // its Monte Carlo standard error
};

// With u = H^-1 b a draw's deviation and P the preconditioner, Cov(u, b) = I. So
//   Var(u) = diag(P^-1) + E[u (u - P^-1 b)],
// and only the second part, which is small where P is good, is averaged over draws.
void estimate_gap_variances(GapSolver& solver, Posterior& posterior);

// log det H = log det P + trace log(P^-1 H), the trace by stochastic Lanczos quadrature.
Estimate estimate_log_determinant(GapSolver& solver);

// A matrix F, with a row for each of the solver's cells(), such that F F' estimates their
// covariance. A standard error that rests on it alone is right to about 1 / sqrt(2 columns).
Matrix estimate_state_factor(GapSolver& solver);

}  // namespace msgm

#endif
