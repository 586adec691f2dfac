// The Estimator before its first iteration.

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "core/em/drift.h"
#include "core/fit/drivers.h"
#include "core/fit/estimator.h"

namespace msgm {

namespace {

constexpr Index kOwnLags = 3;

}  // namespace

Estimator::Estimator(const FitData& data, const Settings& settings, Index local_lags)
    : data(data),
      settings(settings),
      record(data.y, data.segments, local_lags),
      rules(settings.rules) {
  const Index zones = rules.nodes.zones;

  Initial initial(record, data.labels, zones, local_lags, settings.workers);
  model = std::move(initial.model);
  informed_ = std::move(initial.informed);
  if (settings.least_squares()) {
    informed_.setOnes();
  } else {
    drift = choose_drift_rate(initial.signals, informed_, record.rows());
  }
  Matrix steady = initial.signals;
  remove_drift(steady, informed_, record.rows(), drift);
  global_lags = settings.global_lags ? GlobalLags(*settings.global_lags)
                                     : GlobalLags(steady, record.rows(), settings.workers);
  rules.own_lags = std::min(kOwnLags, global_lags.chosen);
  signals = Signals(std::move(initial.signals), count(data.segments), global_lags.chosen);

  site_step.weights.setConstant(zones, model.sites(), kInfinity);
  site_step.least_noise.setConstant(model.sites(), 1e-10);
  for (Index i = 0; i < model.sites(); ++i) {
    if (data.labels[i] >= 0) site_step.weights(data.labels[i], i) = 0;
  }
  update_sites();
  // A site that is a zone by itself would otherwise start, and stay, without noise.
  const Vector total = model.site_noise + model.loadings.rowwise().squaredNorm();
  model.site_noise = model.site_noise.cwiseMax(0.01 * total);
  site_step.least_noise = 1e-5 * total;

  for (Index k = 0; k < zones; ++k)
    links.push_back(new_link(Link::Kind::own, k, k, {1, rules.own_lags + 1}));
  global_step = {rules.nodes, settings.bounds, GlobalStep::Noise::independent};
  gather();
  update_global();
  weigh_loadings();
  if (settings.least_squares()) {
    site_step.estimate_noise = false;
    global_step.noise = GlobalStep::Noise::fixed;
    model.site_noise.setOnes();
    model.zone_noise = Matrix::Identity(zones, zones) / *settings.lambda0;
  } else {
    clip = settings.clip;
    add_drivers();
  }
}

// A site's own zone is free. Another must explain a real part of its residual, beyond chance.
void Estimator::weigh_loadings() {
  for (Index i = 0; i < model.sites(); ++i) {
    const double rows = as_real(record.usable(i));
    const double deviation = std::sqrt(model.site_noise[i]);
    const double automatic = 2 * std::max(4 * std::sqrt(rows), 0.2 * rows) *
                             (settings.least_squares() ? deviation : 1 / deviation);
    for (Index k = 0; k < rules.nodes.zones; ++k) {
      const bool own = k == data.labels[i];
      if (own || !settings.fixed_zones)
        site_step.weights(k, i) = settings.lambda3.value_or(own ? 0 : automatic);
    }
  }
}

void Estimator::add_drivers() {
  gather();
  if (rules.nodes.inputs > 0) {
    // What a known input explains needs no hidden driver.
    SearchRules first_look = rules;
    first_look.inputs_only = true;
    adopt(search_links(*moments, links, first_look, {}, settings.workers));
    update_global();
    gather();
  }
  // A forest's same-time links could not be told from a driver; its search allows for shared rain.
  const auto wanted = rules.forest ? settings.drivers.value_or(0) : settings.drivers;
  std::vector<Driver> drivers = find_drivers(*moments, wanted, drift);
  if (!drivers.empty() && !wanted && drift == 0) {
    // Zones with one source correlate too. A driver's correlation is still there beside the links.
    const auto before = std::make_tuple(links, model, global_penalty);
    adopt(search_links(*moments, links, rules, {}, settings.workers));
    update_global();
    gather();
    drivers.resize(std::min(drivers.size(), find_drivers(*moments, wanted, drift).size()));
    std::tie(links, model, global_penalty) = before;
  }
  if (drivers.empty()) return;
  const Index zones = rules.nodes.zones;
  rules.nodes.drivers = count(drivers);
  for (Link& link : links) link.from += link.kind == Link::Kind::input ? count(drivers) : 0;
  global_step.nodes = rules.nodes;
  const Index latent = rules.nodes.latent();
  Vector variances = model.zone_noise.diagonal();
  variances.conservativeResize(latent);
  for (Index node = zones; node < latent; ++node) {
    const Driver& driver = drivers[node - zones];
    links.push_back(new_link(Link::Kind::own, node, node, {1, rules.own_lags + 1}));
    links.back().kernel[0] = driver.persistence;
    variances[node] = 1 - driver.persistence * driver.persistence;
    for (Index k = 0; k < zones; ++k) {
      links.push_back(new_link(Link::Kind::driver, node, k, {0, 2}));
      links.back().kernel[0] = driver.gains[k];
      variances[k] = std::max(variances[k] - driver.gains[k] * driver.gains[k], variances[k] / 5);
    }
  }
  model.zone_noise = variances.asDiagonal();
  model.loadings.conservativeResizeLike(Matrix::Zero(model.sites(), latent));
  informed_.conservativeResize(Eigen::NoChange, latent);
  informed_.rightCols(count(drivers)).colwise() =
      informed_.leftCols(zones).rowwise().maxCoeff().eval();
  signals.zones.conservativeResizeLike(Matrix::Zero(data.y.rows(), latent));
  write_links(links, rules.nodes, model);
}

void Estimator::warm_start(const Model& earlier) {
  const Index zones = rules.nodes.zones;
  if (earlier.local_lags != model.local_lags || earlier.zones() != model.zones()) return;
  model.local = earlier.local;
  model.loadings = earlier.loadings;
  if (!settings.least_squares()) {
    model.site_noise = earlier.site_noise;
    model.zone_noise = earlier.zone_noise;
  }
  for (Index to = 0; to < model.zones(); ++to) {
    for (const Term& term : earlier.global[to]) {
      if (term.lag > global_lags.chosen) continue;
      auto link = std::find_if(links.begin(), links.end(),
                               [&](const Link& l) { return l.from == term.from && l.to == to; });
      if (link == links.end() && term.from < zones) {
        links.push_back(
            new_link(Link::Kind::transport, term.from, to, {term.lag, global_lags.chosen + 1}));
        link = links.end() - 1;
      }
      if (link != links.end() && term.lag < link->lags.end)
        link->kernel[term.lag - link->lags.begin] = term.weight;
    }
  }
  write_stable_links(links, rules.nodes, model, settings.workers);
}

}  // namespace msgm
