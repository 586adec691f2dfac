#include "core/fit/estimator.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "core/fit/drivers.h"
#include "core/linalg/dense.h"
#include "core/steps/drift.h"
#include "core/steps/zone_patterns.h"

namespace msgm {

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Index kOwnLags = 3;

// The weight at which the penalty holds the link's own Gaussian at 0 against this `pull`.
double shape_weight(const Link& link, double pull) {
  const Vector function = link.shape.over(link.lags);
  return 2 * pull / std::sqrt(function.dot(penalty_of(link).lazyProduct(function)));
}

// Copies the lags that two kernels share.
void carry_over(const Link& from, Link& to) {
  const Index first = std::max(from.lags.begin, to.lags.begin);
  const Index size = std::min(from.lags.end, to.lags.end) - first;
  if (size > 0)
    to.kernel.segment(first - to.lags.begin, size) =
        from.kernel.segment(first - from.lags.begin, size);
}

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

double Estimator::smooth() {
  settings.tick();
  moments.reset();
  record.fill(model, signals.zones, settings.workers);
  Matrix drive = input_drive(model, without_drift(data.inputs));
  if (drift > 0) {
    // The zone equation holds for what the drift leaves, so the drift enters it as a known term.
    Matrix level = signals.zones;
    remove_drift(level, informed_.leftCols(rules.nodes.zones), data.segments, drift);
    level = signals.zones - level;
    drive += level - apply_lags(model.global, level, data.segments);
  }
  signals = {};
  signals = smooth_record(model, record, drive, global_lags.chosen, !settings.least_squares(),
                          settings.workers);
  return signals.squares + (settings.least_squares() ? 0 : signals.log_determinant);
}

// With free variances only the product of a signal and its loadings is determined.
void Estimator::pin_scale() {
  const Vector sizes =
      (signals.zones.cwiseProduct(informed_).colwise().squaredNorm().transpose().cwiseQuotient(
           informed_.colwise().sum().transpose().cwiseMax(1)) +
       signals.covariance_at(0).diagonal())
          .cwiseMax(1e-12)
          .cwiseSqrt();
  const Vector factors = sizes.cwiseInverse();
  signals.rescale(factors);
  model.loadings *= sizes.asDiagonal();
  model.zone_noise = model.zone_noise.cwiseProduct(outer(factors, factors));
  for (Link& link : links)
    link.kernel *= factors[link.to] * (link.kind == Link::Kind::input ? 1 : sizes[link.from]);
  write_links(links, rules.nodes, model);
}

Matrix Estimator::without_drift(Matrix observed) const {
  if (drift > 0)
    remove_drift(observed, Matrix::Ones(observed.rows(), observed.cols()), data.segments, drift);
  return observed;
}

ZoneMoments Estimator::moments_with(const Matrix& observed) const {
  if (drift == 0)
    return {model, signals, observed, data.segments, informed_, clip, settings.workers};
  Signals steady = signals;
  remove_drift(steady.zones, informed_.leftCols(rules.nodes.zones), data.segments, drift);
  for (Matrix& past : steady.past) past.setZero();
  return {model, steady, without_drift(observed), data.segments, informed_, clip, settings.workers};
}

void Estimator::gather() {
  if (!settings.least_squares()) pin_scale();
  moments.reset();
  moments = moments_with(data.inputs);
}

Link Estimator::link_from(const LinkTest& test) const {
  const auto kind = test.from < rules.nodes.zones ? Link::Kind::transport : Link::Kind::input;
  Link link = new_link(kind, test.from, test.to, test.fit.shape.support(test.lags));
  link.shape = test.fit.shape;
  link.pinned =
      std::max(1 - test.fit.correlation * test.fit.correlation / (test.fit.share + 1e-300), 0.0);
  // The automatic weight pulls the Gaussian itself in by a quarter of a standard error, and the
  // rest more.
  const double variance = model.zone_noise(link.to, link.to) * moments->kept[link.to];
  const double actual = test.squares / moments->observed[link.to];
  link.lambda = settings.lambda1.value_or(
      shape_weight(link, 0.25 * std::sqrt(test.fit.curvature * actual) / variance));
  return link;
}

LinkTests Estimator::test_links() {
  constexpr Index kLargestGram = 4000;
  const Index room =
      (kLargestGram / (global_lags.chosen + 1) - rules.nodes.all()) / rules.nodes.zones;
  const ZonePatterns patterns(record, model, signals, data.labels, rules.nodes.zones,
                              std::clamp<Index>(room, 1, 3), settings.workers);
  has_inner_structure = 4 * patterns.plain_zones <= 3 * rules.nodes.zones;
  has_patterns = !patterns.zone.empty() && room > 0;
  if (!has_patterns) return search_links(*moments, links, rules, {}, settings.workers);
  Matrix observed(data.inputs.rows(), data.inputs.cols() + patterns.series.cols());
  observed.leftCols(data.inputs.cols()) = data.inputs;
  observed.rightCols(patterns.series.cols()) = patterns.series;
  return search_links(moments_with(observed), links, rules, patterns.zone, settings.workers);
}

Matrix Estimator::inflow() const {
  LagGraph transport = model.global;
  for (Index to = 0; to < count(transport); ++to) {
    const auto elsewhere = [&](const Term& term) {
      return term.from == to || term.from >= rules.nodes.zones || term.lag == 0;
    };
    transport[to].erase(std::remove_if(transport[to].begin(), transport[to].end(), elsewhere),
                        transport[to].end());
  }
  return input_drive(model, data.inputs) + apply_lags(transport, signals.zones, data.segments);
}

void Estimator::forget_own_past() {
  for (Link& link : links) {
    if (link.kind != Link::Kind::transport) continue;
    Matrix kernel = Matrix::Zero(global_lags.chosen + 1 - link.lags.begin, 1);
    kernel.topRows(link.lags.size()) = link.kernel;
    Equation own;
    append_kernel(own, 0, links[link.from].kernel);
    recurse({own}, kernel);
    const double memory = std::clamp(links[link.from].kernel.sum(), 0.0, 0.9);
    const double delay = memory / (1 - memory);
    link.shape = {link.shape.centre + 0.6 * delay, std::hypot(link.shape.width, 0.8 * delay)};
    link.lags.end = std::max(link.lags.end, link.shape.support({0, global_lags.chosen + 1}).end);
    link.kernel = kernel.topRows(link.lags.size());
  }
  for (Index k = 0; k < rules.nodes.zones; ++k) links[k].kernel.setZero();
  write_stable_links(links, rules.nodes, model, settings.workers);
}

void Estimator::add_long_memory() {
  const Range lags{rules.own_lags + 1, global_lags.chosen + 1};
  for (Index k = 0; k < rules.nodes.latent() && lags.size() > 0; ++k) {
    Link link = new_link(Link::Kind::memory, k, k, lags);
    link.shape = {0, as_real(lags.end) * 0.5};
    const Vector function = link.shape.over(lags);
    const Indices places = moments->places(k, lags);
    const double curvature =
        function.dot(select(moments->gram, places, places).lazyProduct(function));
    link.lambda = shape_weight(link, std::sqrt(curvature / model.zone_noise(k, k)));
    links.push_back(link);
  }
}

bool Estimator::search() { return adopt(test_links()); }

bool Estimator::adopt(LinkTests outcome) {
  tests = std::move(outcome);
  Links next;
  std::copy_if(links.begin(), links.end(), std::back_inserter(next),
               [](const Link& link) { return !link.shaped(); });
  bool changed = false;
  for (const LinkTest& test : tests) {
    if (test.verdict != LinkTest::Verdict::kept) continue;
    next.push_back(link_from(test));
    const auto old = std::find_if(links.begin(), links.end(), [&](const Link& link) {
      return link.from == test.from && link.to == test.to;
    });
    if (old != links.end()) carry_over(*old, next.back());
    changed =
        changed || old == links.end() ||
        std::abs(old->shape.centre - test.fit.shape.centre) > 0.5 * test.fit.shape.width + 0.25;
  }
  if (!changed && next.size() == links.size()) return false;
  links = std::move(next);
  return true;
}

void Estimator::update_global() {
  global_penalty = global_step.run(*moments, links, model, settings.workers);
}

double Estimator::update_sites() { return site_step.run(record, signals, model, settings.workers); }

}  // namespace msgm
