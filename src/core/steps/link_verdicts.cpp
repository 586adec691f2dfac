#include "core/steps/link_verdicts.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/tune.h"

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

// Whether `first` then `second` is a much stronger route with the delay of `direct`. The zone
// between them is seen through noise, so some of such a route always leaks into a direct link.
bool echoes(const LinkTest& direct, const LinkTest& first, const LinkTest& second) {
  const double width =
      std::hypot(first.fit.shape.width, second.fit.shape.width, direct.fit.shape.width);
  const double excess = direct.fit.shape.centre - first.fit.shape.centre - second.fit.shape.centre;
  return std::abs(excess) < tune("EW", 1) * width + 1 &&
         direct.fit.share < tune("ES", 0.25) * std::min(first.fit.share, second.fit.share);
}

}  // namespace

void give_verdicts(LinkTests& tests, const SearchRules& rules) {
  control_discoveries(tests, rules, false);
  control_discoveries(tests, rules, true);
  std::vector<LinkTests> into(rules.nodes.zones);
  for (const LinkTest& test : tests) {
    if (test.verdict == Verdict::kept) into[test.to].push_back(test);
  }
  for (LinkTest& direct : tests) {
    if (direct.verdict != Verdict::kept) continue;
    for (const LinkTest& second : into[direct.to]) {
      if (second.from >= rules.nodes.zones) continue;
      for (const LinkTest& first : into[second.from]) {
        if (first.from == direct.from && echoes(direct, first, second))
          direct.verdict = Verdict::indirect;
      }
    }
  }
}

}  // namespace msgm
