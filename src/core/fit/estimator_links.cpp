// The Estimator's changes to its set of links.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/dense.h"
#include "core/fit/estimator.h"
#include "core/links/zone_patterns.h"

namespace msgm {

namespace {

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
    Vector kernel = Vector::Zero(global_lags.chosen + 1 - link.lags.begin);
    kernel.head(link.lags.size()) = link.kernel;
    Equation own;
    append_kernel(own, 0, links[link.from].kernel);
    kernel = recurse(own, kernel);
    const double memory = std::clamp(links[link.from].kernel.sum(), 0.0, 0.9);
    const double delay = memory / (1 - memory);
    link.shape = {link.shape.centre + 0.6 * delay, std::hypot(link.shape.width, 0.8 * delay)};
    link.lags.end = std::max(link.lags.end, link.shape.support({0, global_lags.chosen + 1}).end);
    link.kernel = kernel.head(link.lags.size());
  }
  for (Index k = 0; k < rules.nodes.zones; ++k) links[k].kernel.setZero();
  write_stable_links(links, rules.nodes, model, settings.workers);
}

void Estimator::add_long_memory() {
  // Every lag of every zone joins the filter's state, whose square sets the cost of a row.
  const Index longest = std::min({global_lags.chosen, Index{40}, 600 / rules.nodes.latent()});
  const Range lags{rules.own_lags + 1, longest + 1};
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

}  // namespace msgm
