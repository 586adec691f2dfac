#include "core/links/link_verdicts.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace msgm {

namespace {

using Verdict = LinkTest::Verdict;

void control_discoveries(LinkTests& tests, const SearchRules& rules, bool inputs) {
  std::vector<std::pair<double, LinkTest*>> family;
  for (LinkTest& test : tests) {
    if ((test.from >= rules.nodes.zones) != inputs) continue;
    const bool weighted = !inputs && !rules.forest && rules.prior.size() > 0;
    family.emplace_back(test.p_value / (weighted ? rules.prior(test.to, test.from) : 1), &test);
  }
  std::sort(family.begin(), family.end());
  // A forest's links were picked from all pairs.
  const Index zones = rules.nodes.zones;
  const double size = as_real(inputs ? count(family) : zones * (zones - 1));
  Index kept = count(family);
  while (kept > 0 && family[kept - 1].first > rules.fdr * as_real(kept) / size) --kept;
  for (Index i = 0; i < kept; ++i) family[i].second->verdict = Verdict::kept;
}

void keep_whole_trees(LinkTests& tests, const Indices& forest) {
  const auto outlet = [&](Index zone) {
    while (forest[zone] >= 0) zone = forest[zone];
    return zone;
  };
  std::vector<bool> passed(forest.size(), false);
  for (const LinkTest& test : tests) {
    if (test.from < count(forest) && test.verdict == Verdict::kept) passed[outlet(test.to)] = true;
  }
  for (LinkTest& test : tests) {
    if (test.from < count(forest) && passed[outlet(test.to)]) test.verdict = Verdict::kept;
  }
}

// The zones along a path are seen through noise, and no linear kernel is exact, so a strong path
// leaves a trace: a weak link beside it with the same delay, or one against it, through the copy
// of the upstream zone's past that the downstream zone holds.
class Echoes {
 public:
  Echoes(const LinkTests& tests, Index nodes) : out_of_(nodes) {
    for (const LinkTest& test : tests) {
      if (test.verdict == Verdict::kept) out_of_[test.from].push_back(test);
    }
  }

  bool explain(const LinkTest& link) const {
    const Shape& shape = link.fit.shape;
    const double least = kStronger * link.fit.share;
    const auto matches = [&](const Path& path) {
      // Each zone on the way also holds the signal for a few steps.
      const double margin = 1 + std::sqrt(path.variance + shape.width * shape.width);
      const double excess = shape.centre - path.delay;
      return excess > -margin && excess < margin + 3 * as_real(path.links - 1);
    };
    return any_path({link.from}, link.to, least, matches) ||
           any_path({link.to}, link.from, least, [](const Path&) { return true; });
  }

  // Whether a path leads on from the zone that `entry` reaches to that of `link`, and the input
  // arrives there later by a good part of that path's delay.
  bool relay(const LinkTest& entry, const LinkTest& link) const {
    const double later = link.fit.shape.centre - entry.fit.shape.centre;
    return any_path({entry.to}, link.to, 0,
                    [&](const Path& path) { return path.links > 0 && later > path.delay / 2; });
  }

 private:
  struct Path {
    Index end = 0;
    Index links = 0;
    double delay = 0;
    double variance = 0;
  };

  bool any_path(const Path& path, Index goal, double least,
                const std::function<bool(const Path&)>& accept) const {
    if (path.end == goal) return accept(path);
    return path.links < kLongestPath &&
           std::any_of(out_of_[path.end].begin(), out_of_[path.end].end(),
                       [&](const LinkTest& next) {
                         const auto [centre, width] = next.fit.shape;
                         return next.fit.share > least &&
                                any_path({next.to, path.links + 1, path.delay + centre,
                                          path.variance + width * width},
                                         goal, least, accept);
                       });
  }

  static constexpr double kStronger = 5;
  static constexpr Index kLongestPath = 4;
  std::vector<LinkTests> out_of_;
};

}  // namespace

void give_verdicts(LinkTests& tests, const SearchRules& rules) {
  control_discoveries(tests, rules, false);
  control_discoveries(tests, rules, true);
  if (rules.forest) keep_whole_trees(tests, *rules.forest);
  const Echoes echoes(tests, rules.nodes.all());
  for (LinkTest& test : tests) {
    const bool in_forest = rules.forest && test.from < rules.nodes.zones;
    if (test.verdict == Verdict::kept && !in_forest && echoes.explain(test))
      test.verdict = Verdict::indirect;
  }
}

LinkTests relayed_inputs(const LinkTests& tests, const LinkTests& transport, const Nodes& nodes) {
  const Echoes echoes(transport, nodes.all());
  LinkTests relayed;
  for (const LinkTest& link : tests) {
    if (link.from < nodes.zones || link.verdict != Verdict::kept) continue;
    if (std::any_of(tests.begin(), tests.end(), [&](const LinkTest& entry) {
          return entry.from == link.from && entry.verdict == Verdict::kept &&
                 echoes.relay(entry, link);
        })) {
      relayed.push_back(link);
      relayed.back().verdict = Verdict::indirect;
    }
  }
  return relayed;
}

}  // namespace msgm
