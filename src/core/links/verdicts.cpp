#include "core/links/verdicts.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"

namespace msgm {

namespace {

using Status = Link::Status;

constexpr Index kLongestPath = 4;

struct Path {
  Index end = 0;
  Index links = 0;
  double delay = 0;
  double variance = 0;
  double share = 1;  // the most that its trace could explain
};

using Accept = std::function<bool(const Path&)>;

bool any_path(const Path& path, Index goal, const Accept& accept,
              const std::vector<std::vector<const Link*>>& out_of, const NodeSeries& series) {
  if (path.end == goal) return accept(path);
  // A zone that is seen in a part of the rows shows only that part of what it sends, and then as
  // innovations over several rows. The trace keeps all the rest.
  const double seen =
      path.links == 0 ? 1 : series.observed[path.end] / as_real(series.levels.rows());
  return path.links < kLongestPath &&
         std::any_of(out_of[path.end].begin(), out_of[path.end].end(), [&](const Link* next) {
           const auto [centre, width] = next->shape;
           const Path longer{next->to, path.links + 1, path.delay + centre,
                             path.variance + width * width,
                             path.share * next->share / std::pow(seen, 3)};
           return next->status == Status::kept && any_path(longer, goal, accept, out_of, series);
         });
}

}  // namespace

void mark_echoes(Links& links, const NodeSeries& series) {
  std::vector<std::vector<const Link*>> out_of(series.zones);
  for (const Link& link : links) {
    if (link.status == Status::kept) out_of[link.from].push_back(&link);
  }
  for (Link& hump : links) {
    const bool kept = hump.status == Status::kept;
    if (!kept && hump.status != Status::shared) continue;
    const Accept weaker = [&](const Path& path) { return hump.share < tuning::kEcho * path.share; };
    const Accept beside = [&](const Path& path) {
      const double margin = 1 + std::sqrt(path.variance + std::pow(hump.shape.width, 2)) +
                            tuning::kWidest * path.delay;
      // Responses have long tails, so a trace may come late by more than it comes early.
      const double late = hump.shape.centre - path.delay;
      return path.links > 1 && -margin < late && late < 2 * margin && (!kept || weaker(path));
    };
    if (any_path({hump.from}, hump.to, beside, out_of, series) ||
        (kept && any_path({hump.to}, hump.from, weaker, out_of, series)))
      hump.status = Status::indirect;
  }
}

void control_discoveries(Links& links, const SearchRules& rules) {
  std::vector<Link*> family;
  for (Link& link : links) {
    if (link.status == Status::kept) family.push_back(&link);
  }
  std::stable_sort(family.begin(), family.end(),
                   [](const Link* a, const Link* b) { return a->log_p < b->log_p; });
  double level = 0;
  Index discoveries = 0;
  for (const Link* link : family) {
    const double bar = rules.fdr * as_real(discoveries + 1) / as_real(rules.hypotheses);
    if (link->p_value() <= bar) level = bar;
    if (link->shown) ++discoveries;
  }
  for (Link* link : family) {
    const bool passes = link->p_value() <= level;
    link->shown = link->shown && passes;
    link->supported = link->supported && passes;
    if (!link->shown && !rules.imposed)
      link->status = passes ? Status::shared : Status::insignificant;
  }
}

void confirm_links(Links& links, bool imposed) {
  for (Link& link : links) {
    if (link.status != Status::kept) continue;
    const Travel& travel = link.travel;
    if (!std::isnan(travel.time) && !travel.slow &&
        (imposed || link.visible == 0 || travel.score > tuning::kConfirm * link.visible))
      continue;
    link.shown = false;
    link.travel = {};
    if (!imposed) link.status = Status::shared;
  }
}

}  // namespace msgm
