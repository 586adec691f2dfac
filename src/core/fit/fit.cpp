#include "core/fit/fit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/fit/estimator.h"
#include "core/fit/lag_choice.h"
#include "core/linalg/stability.h"
#include "core/steps/local_step.h"
#include "core/steps/same_time_step.h"
#include "core/tune.h"

namespace msgm {

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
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
      state_.gather(settings_.clip);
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

  bool fit_jointly(Index local_lags) {
    Model& model = state_.model;
    SiteStep& site_step = state_.site_step;
    site_step.weights = (model.loadings.leftCols(site_step.weights.rows()).transpose().array() == 0)
                            .select(kInfinity, site_step.weights);
    if (local_lags != model.local_lags) {
      model.local_lags = local_lags;
      state_.record.set_local_lags(local_lags);
      ++weights_;
    }
    LocalStep local_step(state_.record, state_.data.neighbours);
    const double unit = settings_.least_squares() ? std::sqrt(state_.update_sites()) : 1;
    fit_.local_weight = settings_.lambda2.value_or(2 * tune("L2", 1) * unit *
                                                   std::sqrt(std::log(as_real(local_lags)) + 1));
    return settings_.least_squares() ? descend(local_step) : refine(local_step);
  }

 private:
  // Smooths and records the objective. Returns whether it has stopped falling.
  bool smooth(bool joint, double slack = 10) {
    const double value = state_.smooth();
    fit_.trace.push_back({joint, weights_, value + state_.penalty()});
    const double watched = settings_.least_squares() ? fit_.trace.back().objective : value;
    const double gain = std::exchange(last_, watched) - watched;
    const double cells = as_real(total_size(state_.data.segments) * state_.model.sites());
    return gain < settings_.tolerance * (settings_.least_squares() ? watched : cells) * slack;
  }

  void update_local(LocalStep& step, const Matrix& zones) {
    state_.local_penalty = step.run(zones, fit_.local_weight, !settings_.least_squares(),
                                    state_.model, settings_.workers);
  }

  // Exact block descent.
  bool descend(LocalStep& local_step) {
    for (Index iteration = 1; iteration <= settings_.most_iterations; ++iteration) {
      update_local(local_step, state_.signals.zones);
      if (smooth(true)) return true;
      state_.gather(kInfinity);
      state_.update_global();
      state_.update_sites();
    }
    return false;
  }

  // Smoothed signals absorb whatever a zone's sites share, so regressing on them would hardly move
  // the local links. The signals as predicted from earlier rows leave that part in the open.
  bool refine(LocalStep& local_step) {
    Model& model = state_.model;
    state_.global_step.noise = GlobalStep::Noise::correlated;
    const bool linked = std::any_of(state_.data.neighbours.begin(), state_.data.neighbours.end(),
                                    [](const Indices& sites) { return !sites.empty(); });
    const Index rounds = tune("ROUNDS", 1);
    for (Index round = 0; round < rounds; ++round) {
      if (linked && round == 0 && tune("RESET", 1) > 0) {
        update_local(local_step, state_.inflow() * tune("INFLOW", 1));
        state_.forget_own_past();
      } else if (linked)
        update_local(local_step, state_.signals.predicted);
      for (int pass = 0; pass < tune("PASSES", 1); ++pass) {
        smooth(true);
        state_.gather(kInfinity);
        state_.update_global();
        state_.update_sites();
      }
      if (round + 1 < rounds) smooth(true);
    }
    for (int pass = 0; pass < tune("SAME", 1); ++pass) {
      if (pass > 0) {
        smooth(true);
        state_.gather(kInfinity);
        state_.update_global();
        state_.update_sites();
      }
      fit_same_time(state_.record, state_.signals, state_.data.neighbours, model,
                    settings_.workers);
    }
    return true;
  }

  Estimator& state_;
  const Settings& settings_;
  Fit& fit_;
  Index weights_ = 0;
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
  const Index first_lags = settings.local_lags ? *settings.local_lags : first_local_lags(data);
  fit.global_lags =
      settings.global_lags ? *settings.global_lags : choose_global_lags(data, settings);
  Estimator state(data, settings, fit.global_lags, first_lags);
  if (start) state.warm_start(*start);
  Loop loop(state, fit);
  fit.converged = loop.fit_zones();
  describe_first_stage(state, fit);
  const Index local_lags = settings.local_lags ? first_lags : choose_local_lags(state);
  fit.converged = loop.fit_jointly(local_lags) && fit.converged;
  fit.model = std::move(state.model);
  stabilise(fit.model.local, Damping::by_lag, settings.workers);
  return fit;
}

}  // namespace msgm
