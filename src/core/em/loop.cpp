#include "core/em/loop.h"

#include <tuple>
#include <utility>

#include "core/em/noise_step.h"
#include "core/model/stability.h"

namespace msgm {

namespace {

// Returns the objective.
double expect(const Panel& panel, const Recipe& recipe, State& state, const Workers& workers) {
  const bool least_squares = recipe.least_squares();
  double density = 0;
  if (state.record.has_gaps()) {
    density =
        complete_record(least_squares ? state.model : finish(panel, recipe, state, workers).model,
                        panel, state.signals, !least_squares, state.record, workers);
  }
  Index lead = 1;
  for (const Kernel& kernel : state.kernels) lead = std::max(lead, kernel.lags.end - 1);
  state.signals = smooth_record(state.model, panel, state.record, lead, !least_squares,
                                recipe.sites.tolerance, workers);
  double objective = state.signals.squares + state.site_penalty;
  if (!least_squares) objective += state.signals.log_determinant + density;
  for (const Kernel& kernel : state.kernels) objective += kernel.penalty();
  return objective;
}

}  // namespace

void maximise(const Panel& panel, const Recipe& recipe, State& state, const Workers& workers) {
  update_zones(NodeMoments(state.signals, panel), recipe.zones, state.kernels, state.model,
               workers);
  if (state.model.zones_are_observed()) return;
  if (!state.record.is_covered()) state.record.cover(recipe.sites.neighbours, workers);
  state.site_penalty =
      update_sites(state.record, state.signals, recipe.sites, state.model, workers);
}

bool descend(const Panel& panel, const Recipe& recipe, State& state, const Workers& workers) {
  std::vector<double>& objectives = state.objectives;
  const Index last = count(objectives) + recipe.most_iterations;
  objectives.push_back(expect(panel, recipe, state, workers));
  for (double last_gain = 0;;) {
    recipe.tick();
    auto before = std::tuple(state.kernels, state.model, state.site_penalty);
    maximise(panel, recipe, state, workers);
    if (count(objectives) == last) return false;
    const double objective = expect(panel, recipe, state, workers);
    const double gain = objectives.back() - objective;
    const double settled =
        recipe.sites.tolerance * (recipe.least_squares()
                                      ? objectives.back()
                                      : 10 * as_real(total_size(panel.segments) * panel.y.cols()));
    if (gain < -settled) {
      std::tie(state.kernels, state.model, state.site_penalty) = std::move(before);
      expect(panel, recipe, state, workers);
    } else {
      objectives.push_back(objective);
    }
    // The gains shrink by about the same factor each time.
    if (gain < settled || gain * gain < settled * last_gain) return true;
    last_gain = gain;
  }
}

Finished finish(const Panel& panel, const Recipe& recipe, const State& state,
                const Workers& workers) {
  Finished finished{state.model};
  Model& model = finished.model;
  finished.global_damping = stabilise(model.global, Damping::uniform, workers);
  finished.local_damping = stabilise(model.local, Damping::by_lag, workers);
  if (!recipe.least_squares()) {
    correlate_zones(model, recipe.sites.loading_weights.rows(), NodeMoments(state.signals, panel),
                    finished.global_damping < 1);
    if (!recipe.same_time.empty())
      correlate_sites(model, panel, state.record, state.signals, recipe.same_time,
                      recipe.sites.tolerance, finished.local_damping < 1, workers);
  }
  return finished;
}

}  // namespace msgm
