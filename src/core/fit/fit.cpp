#include "core/fit/fit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/em/local_step.h"
#include "core/em/same_time_step.h"
#include "core/fit/estimator.h"
#include "core/fit/lag_choice.h"
#include "core/model/stability.h"

namespace msgm {

namespace {

constexpr Index kMostSearches = 6;

class Loop {
 public:
  Loop(Estimator& state, Fit& fit) : state_(state), settings_(state.settings), fit_(fit) {}

  // Links are searched for only once the rest has settled: a driver that is still being learnt
  // would leave false ones behind.
  bool fit_zones() {
    const bool driven = state_.rules.nodes.drivers > 0;
    Index searches = 0;
    Index last_change = 0;
    for (Index iteration = 1;; ++iteration) {
      const bool settled = smooth(false, driven ? 0.1 : 1) && iteration > last_change + 1;
      state_.gather();
      if (iteration == settings_.most_iterations) return settled && searches > 0;
      if (settled || (searches == 0 && 2 * iteration >= settings_.most_iterations)) {
        // The patterns' evidence does not depend on the fit's links, so one look at it is enough.
        const bool finished = searches == kMostSearches || (state_.has_patterns && !driven) ||
                              (state_.has_patterns && searches == 2);
        if (finished) return true;
        ++searches;
        if (state_.search()) {
          last_change = iteration;
          ++weights_;
        } else if (settled) {
          return true;
        }
      }
      state_.update_global();
      state_.update_sites();
    }
  }

  bool fit_jointly() {
    const Model& model = state_.model;
    // Forecasts need the record as it is.
    state_.clip = kInfinity;
    const bool drifts = std::exchange(state_.drift, 0) > 0;
    if (drifts) ++weights_;
    SiteStep& site_step = state_.site_step;
    site_step.weights = (model.loadings.leftCols(site_step.weights.rows()).transpose().array() == 0)
                            .select(kInfinity, site_step.weights);
    const auto& neighbours = state_.data.neighbours;
    const bool linked = std::any_of(neighbours.begin(), neighbours.end(),
                                    [](const Indices& sites) { return !sites.empty(); });
    // Smoothed signals absorb all that a zone's sites share, so a regression beside them cannot
    // learn that one site leads the rest. Where that happens, the local links are fitted beside the
    // zones' inflow alone and take over their short memory; the signals get what is left.
    const bool hands_over = linked && state_.has_inner_structure && !settings_.least_squares();
    const Matrix zones = hands_over ? state_.inflow() : state_.signals.zones;
    if (!settings_.local_lags) {
      const Index lags =
          choose_local_lags(state_.record, model, zones, neighbours, settings_.workers);
      if (std::exchange(state_.model.local_lags, lags) != lags) ++weights_;
    }
    // A weight of 2 z admits a neighbour that stands z standard errors from 0. Where the zones
    // explain the sites, few will; elsewhere many weak links forecast better than a few strong
    // ones.
    const double errors =
        hands_over ? std::sqrt(std::log(as_real(model.local_lags + 1)) + 0.8) : 3.5;
    const double unit = settings_.least_squares() ? std::sqrt(state_.update_sites()) : 1;
    fit_.local_weight = settings_.lambda2.value_or(2 * errors * unit);
    LocalStep local_step(state_.record, neighbours);
    if (!settings_.least_squares()) state_.global_step.noise = GlobalStep::Noise::correlated;
    update_local(local_step, zones);
    if (hands_over) state_.forget_own_past();
    bool converged = true;
    if (hands_over || drifts) converged = refit_memory();
    if (converged && !hands_over) converged = descend(local_step);
    if (linked && !settings_.least_squares()) {
      fit_same_time(state_.record, state_.signals, neighbours, state_.model, settings_.workers);
    }
    return converged;
  }

 private:
  // Smooths and records the objective. Returns whether it has stopped falling.
  bool smooth(bool joint, double slack = 10) {
    const double value = state_.smooth();
    fit_.trace.push_back({joint, weights_, value + state_.penalty()});
    const double watched = settings_.least_squares() ? fit_.trace.back().objective : value;
    const double gain = std::exchange(last_, watched) - watched;
    const double cells = as_real(total_size(state_.data.segments) * state_.model.sites());
    const double size = settings_.least_squares() ? watched : cells;
    if (fit_.trace.size() == 1) first_ = watched;
    return gain <
           settings_.tolerance *
               std::max(slack * size, settings_.least_squares() ? 0 : 10 * (first_ - watched));
  }

  void update_local(LocalStep& step, const Matrix& zones) {
    if (state_.model.local_lags == 0) return;
    state_.local_penalty = step.run(zones, fit_.local_weight, !settings_.least_squares(),
                                    state_.model, settings_.workers);
  }

  // Block descent, with the local links fitted beside the smoothed signals.
  bool descend(LocalStep& local_step) {
    for (Index iteration = 1; iteration <= settings_.most_iterations; ++iteration) {
      const bool settled = smooth(true);
      state_.gather();
      state_.update_global();
      state_.update_sites();
      if (settled) return true;
      update_local(local_step, state_.signals.zones);
    }
    return false;
  }

  // Refits all but the local links. One pass is enough from a start that already beats the first
  // stage; from any other it goes on until it settles.
  bool refit_memory() {
    const double first_stage = std::exchange(last_, kInfinity);
    for (Index iteration = 1; iteration <= settings_.most_iterations; ++iteration) {
      const bool settled = smooth(true) || (iteration == 1 && last_ < first_stage);
      state_.gather();
      if (iteration == 1) state_.add_long_memory();
      state_.update_global();
      state_.update_sites();
      if (!settled) continue;
      last_ = kInfinity;
      return true;
    }
    return false;
  }

  Estimator& state_;
  const Settings& settings_;
  Fit& fit_;
  Index weights_ = 0;
  double first_ = 0;
  double last_ = kInfinity;
};

void describe_first_stage(const Estimator& state, Fit& fit) {
  const Index zones = state.rules.nodes.zones;
  fit.zonal = state.model;
  fit.nodes = state.rules.nodes;
  fit.links = state.links;
  fit.tests = state.tests;
  fit.travel.resize(fit.links.size());
  state.settings.workers.for_each(count(fit.links), [&](Index l) {
    if (fit.links[l].shaped())
      fit.travel[l] = travel_time(state.model, fit.links, l, *state.moments);
  });
  // A link whose kernel came out empty carries nothing, whatever the patterns showed.
  for (LinkTest& test : fit.tests) {
    for (const Link& link : fit.links) {
      const bool empty =
          link.from == test.from && link.to == test.to && std::abs(link.kernel.sum()) < 1e-6;
      if (empty && !state.rules.forest) test.verdict = LinkTest::Verdict::insignificant;
    }
  }
  Vector shared = Vector::Zero(zones);
  for (const Link& link : fit.links) {
    if (link.kind == Link::Kind::driver) shared[link.to] += link.kernel.squaredNorm();
  }
  fit.driver_share = shared.cwiseQuotient(shared + state.model.zone_noise.diagonal().head(zones));
  fit.outlier_share = 1 - state.moments->kept.head(zones).array();
}

}  // namespace

Fit fit_model(const FitData& data, const Settings& settings, const std::optional<Model>& start) {
  Fit fit;
  Estimator state(data, settings,
                  settings.local_lags.value_or(total_size(data.segments) < 40 ? 1 : 2));
  fit.global_lags = state.global_lags.chosen;
  fit.drift = state.drift;
  fit.reach = state.global_lags.reach;
  if (start) state.warm_start(*start);
  Loop loop(state, fit);
  fit.converged = loop.fit_zones();
  describe_first_stage(state, fit);
  fit.converged = loop.fit_jointly() && fit.converged;
  // Kernels that the penalty has emptied would only lengthen the filter's state.
  const auto empty = [](const Link& link) { return link.kernel.isZero(0); };
  state.links.erase(std::remove_if(state.links.begin(), state.links.end(), empty),
                    state.links.end());
  write_links(state.links, fit.nodes, state.model);
  fit.model = std::move(state.model);
  stabilise(fit.model.local, Damping::by_lag, settings.workers);
  return fit;
}

}  // namespace msgm
