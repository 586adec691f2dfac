#ifndef MSGM_CORE_EM_LOOP_H
#define MSGM_CORE_EM_LOOP_H

#include "core/em/site_step.h"
#include "core/em/zone_step.h"

// The one EM loop. It minimises
//
//   -2 log likelihood + sum over kernels of Kernel::penalty()
//     + sum over sites of (own-lag prior + lambda2 sum |neighbour's group| + lambda3 |loadings|_1)
//
// within the kernels' bounds and with each site's loadings in the unit ball. The likelihood takes
// the noises as independent. With fixed variances the signals are parameters too, the likelihood's
// determinant drops out, and this is the paper's penalised least squares.

namespace msgm {

struct Recipe {
  ZoneRules zones;
  SiteRules sites;
  std::vector<Indices> same_time;  // each site's candidates for correlated noise, or empty
  Index most_iterations = 0;
  std::function<void()> tick;  // called once an iteration

  bool least_squares() const { return sites.fixed_noise; }
};

// Where the loop stands, after an M-step on `signals` or an E-step that gave them.
struct State {
  Record record;
  Signals signals;
  Kernels kernels{};
  Model model{};
  double site_penalty = 0;
  std::vector<double> objectives{};  // at each E-step so far
};

void maximise(const Panel& panel, const Recipe& recipe, State& state, const Workers& workers);

// An iteration is an E-step and an M-step. Returns whether it has converged, which is when one
// gains less than ten times the tolerance for each value, or in least squares less than that share
// of the objective. With gaps an iteration is not exact EM, and one that loses more is taken back.
bool descend(const Panel& panel, const Recipe& recipe, State& state, const Workers& workers);

// The state's model as it forecasts: stable, and unless in least squares with correlated noise.
struct Finished {
  Model model;
  // See stabilise().
  double global_damping = 1;
  double local_damping = 1;
};
Finished finish(const Panel& panel, const Recipe& recipe, const State& state,
                const Workers& workers);

}  // namespace msgm

#endif
