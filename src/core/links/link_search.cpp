#include "core/links/link_search.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/links/link_verdicts.h"

namespace msgm {

namespace {

// What every zone's search shares.
struct Context {
  const ZoneMoments& moments;
  const Links& links;
  const SearchRules& rules;
  ShapeSearch transport;
  ShapeSearch input;
  Vector tree_lengths;
  std::vector<Indices> faces;  // each node, then its patterns

  const ShapeSearch& shapes(Index node) const {
    return node < rules.nodes.zones ? transport : input;
  }
};

// The zone's own past and the drivers'. Its distant past enters in ever wider blocks, or a zone
// downstream, which holds a copy of that past, would seem to feed it.
std::vector<Basis> nuisance_bases(const Context& context, Index zone) {
  const Index lags = context.moments.lags;
  const Index own = context.rules.own_lags;
  std::vector<Basis> bases;
  for (const Index face : context.faces[zone])
    bases.push_back({face, {1, own + 1}, Matrix::Identity(own, own)});
  const auto add_distant_past = [&](Index node) {
    for (Index first = own + 1; first < lags; first *= 2) {
      const Range block{first, std::min(2 * first, lags)};
      bases.push_back({node, block, Matrix::Ones(block.size(), 1)});
    }
  };
  add_distant_past(zone);
  const Nodes& nodes = context.rules.nodes;
  for (Index driver = nodes.zones; driver < nodes.latent(); ++driver) {
    bases.push_back({driver, {0, own + 1}, Matrix::Identity(own + 1, own + 1)});
    add_distant_past(driver);
  }
  return bases;
}

using Admits = std::function<bool(Index from, Index to)>;

class ZoneSearch {
 public:
  ZoneSearch(const Context& context, Index zone, const Admits& admits)
      : context_(context), zone_(zone), nuisance_(nuisance_bases(context, zone)) {
    const Nodes& nodes = context.rules.nodes;
    const auto& forest = context.rules.forest;
    for (Index from = 0; from < nodes.all(); ++from) {
      const bool candidate = from < nodes.zones
                                 ? from != zone && (!forest || (*forest)[from] == zone)
                                 : from >= nodes.latent();
      if (candidate && admits(from, zone))
        tests_.push_back({from, zone, context.shapes(from).lags(), {}});
    }
  }

  LinkTests run() {
    add_links();
    for (LinkTest& test : tests_) {
      if (test.p_value < 0.2) allow_for_bursts(test);
    }
    return tests_;
  }

 private:
  double entry_level() const { return std::max(context_.rules.fdr / 5, 0.002); }
  bool is_active(Index t) const {
    return std::find(active_.begin(), active_.end(), t) != active_.end();
  }

  Conditioned given_others(Index skipped) const {
    std::vector<Basis> bases = nuisance_;
    for (const Index t : active_) {
      if (t == skipped) continue;
      for (const Index face : context_.faces[tests_[t].from]) {
        bases.push_back(flexible_basis(face, tests_[t].lags, tests_[t].fit.shape));
      }
    }
    return {context_.moments, context_.faces[zone_], bases};
  }

  void set_p_value(LinkTest& test) const {
    test.p_value = context_.shapes(test.from).p_value(test.statistic, count(context_.faces[zone_]),
                                                      context_.tree_lengths[test.from]);
  }

  void evaluate(LinkTest& test, const Conditioned& given, bool refined) const {
    const ShapeSearch& shapes = context_.shapes(test.from);
    const Matrix gram = given.gram(test.from, test.lags);
    const Matrix scores = given.scores(test.from, test.lags);
    test.fit = shapes.best(gram, scores);
    test.squares = given.squares();
    const double freedom =
        std::max(context_.moments.observed[zone_] - as_real(given.size() + 2), 0.0);
    // Smoothing draws the signals towards the links already in the model.
    const bool in_model =
        std::any_of(context_.links.begin(), context_.links.end(),
                    [&](const Link& link) { return link.from == test.from && link.to == zone_; });
    const double trust = in_model ? context_.moments.reliability[zone_] : 1;
    // No few series capture all that leaves a zone, so a strong link leaves traces in the patterns.
    double leak = 0;
    for (const Index t : active_) {
      if (tests_[t].from != test.from) leak = std::max(leak, kLeak * tests_[t].fit.share);
    }
    const double signal = std::min(test.fit.correlation * test.fit.correlation, test.fit.share);
    test.statistic = -trust * freedom * std::log1p(-std::max(test.fit.share - leak, signal));
    set_p_value(test);
    if (refined) test.fit = shapes.refine(gram, scores, test.fit);
  }

  // Tests each active link given the others, and drops those that no longer hold.
  void revisit() {
    for (Index a = count(active_) - 1; a >= 0; --a) {
      LinkTest& test = tests_[active_[a]];
      evaluate(test, given_others(active_[a]), true);
      if (test.p_value > entry_level()) active_.erase(active_.begin() + a);
    }
  }

  void add_links() {
    for (Index round = 0;; ++round) {
      const Conditioned given = given_others(-1);
      Index best = -1;
      for (Index t = 0; t < count(tests_); ++t) {
        if (is_active(t)) continue;
        evaluate(tests_[t], given, false);
        if (best < 0 || tests_[t].statistic > tests_[best].statistic) best = t;
      }
      if (best < 0 || tests_[best].p_value > entry_level() || round == kMostRounds) return;
      active_.push_back(best);
      revisit();
    }
  }

  // The sandwich factor of the shape's regressor.
  void allow_for_bursts(LinkTest& test) const {
    const ZoneMoments& moments = context_.moments;
    const Range lags = test.fit.shape.support(test.lags);
    const Vector function = test.fit.shape.over(lags);
    Equation terms;
    for (Index i = 0; i < lags.size(); ++i)
      terms.push_back({test.from, lags.begin + i, function[i]});
    Vector regressor = Vector::Zero(moments.series.rows());
    for (const Range& rows : moments.rows)
      add_terms(terms, moments.series, rows, 1, &regressor[rows.begin]);
    const auto innovations = moments.innovations.col(zone_);
    const double apart =
        regressor.squaredNorm() * innovations.squaredNorm() / as_real(total_size(moments.rows));
    if (apart > 0)
      test.inflation = std::max(regressor.cwiseProduct(innovations).squaredNorm() / apart, 1.0);
    test.statistic /= test.inflation;
    set_p_value(test);
  }

  static constexpr Index kMostRounds = 12;
  static constexpr double kLeak = 0.04;
  const Context& context_;
  Index zone_;
  std::vector<Basis> nuisance_;
  LinkTests tests_;
  Indices active_;
};

LinkTests search_among(const Context& context, const Workers& workers, const Admits& admits) {
  std::vector<LinkTests> by_zone(context.rules.nodes.zones);
  workers.for_each(count(by_zone),
                   [&](Index zone) { by_zone[zone] = ZoneSearch(context, zone, admits).run(); });
  LinkTests tests;
  for (const LinkTests& part : by_zone) tests.insert(tests.end(), part.begin(), part.end());
  give_verdicts(tests, context.rules);
  return tests;
}

// Where zones have inner structure, an input foretells what leaves its zone better than the zone's
// signal does, and would take the place of that zone's links. So the links between zones are found
// without the inputs, and then tested again beside those input links that no such path explains.
LinkTests search_zones_first(const Context& context, const Workers& workers) {
  const Index zones = context.rules.nodes.zones;
  const LinkTests alone =
      search_among(context, workers, [&](Index from, Index) { return from < zones; });
  LinkTests closed;
  std::copy_if(alone.begin(), alone.end(), std::back_inserter(closed),
               [](const LinkTest& test) { return test.verdict != LinkTest::Verdict::kept; });
  while (true) {
    LinkTests tests = search_among(context, workers, [&](Index from, Index to) {
      return std::none_of(closed.begin(), closed.end(),
                          [&](const LinkTest& test) { return test.from == from && test.to == to; });
    });
    const LinkTests relayed = relayed_inputs(tests, alone, context.rules.nodes);
    closed.insert(closed.end(), relayed.begin(), relayed.end());
    if (!relayed.empty()) continue;
    tests.insert(tests.end(), closed.begin(), closed.end());
    return tests;
  }
}

}  // namespace

LinkTests search_links(const ZoneMoments& moments, const Links& links, const SearchRules& rules,
                       const Indices& pattern_zones, const Workers& workers) {
  Context context{moments,
                  links,
                  rules,
                  ShapeSearch({rules.forest ? 0 : 1, moments.lags}, false),
                  ShapeSearch({0, moments.lags}, true),
                  Vector(rules.nodes.all()),
                  {}};
  for (Index node = 0; node < rules.nodes.all(); ++node) context.faces.push_back({node});
  for (Index j = 0; j < count(pattern_zones); ++j)
    context.faces[pattern_zones[j]].push_back(rules.nodes.all() + j);
  workers.for_each(rules.nodes.all(), [&](Index node) {
    const ShapeSearch& shapes = context.shapes(node);
    const Indices places = moments.places(node, shapes.lags());
    context.tree_lengths[node] = shapes.tree_length(select(moments.gram, places, places));
  });
  if (rules.inputs_only) {
    return search_among(context, workers,
                        [&](Index from, Index) { return from >= rules.nodes.zones; });
  }
  if (rules.nodes.inputs > 0 && !pattern_zones.empty()) return search_zones_first(context, workers);
  return search_among(context, workers, [](Index, Index) { return true; });
}

}  // namespace msgm
