#include "core/links/link_search.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/links/inflow_regression.h"
#include "core/links/verdicts.h"

namespace msgm {

namespace {

using Status = Link::Status;

struct Context {
  const NodeSeries& series;
  const SearchRules& rules;
  const Pyramid& pyramid;
  const Indices& twin;

  InflowRegression regression(Index zone) const {
    return {series, pyramid, twin, zone, rules.lags(), rules.within_step};
  }
  // About the level at which the procedure would stop, were there a few links into each zone.
  bool may_pass(double log_p) const {
    return log_p < std::log(rules.fdr *
                            std::min(as_real(tuning::kFewLinks) / as_real(series.zones - 1), 1.0));
  }
};

// Every candidate into one zone. The humps are those that joined its regression, in that order.
struct Inflows {
  Links links;
  Indices humps;
};

// Takes the senders by falling evidence, and adds the first that shows transport. A lead without a
// dead time, or one that fails on the sender's own part, is marked as shared.
bool add_hump(const Context& context, InflowRegression& regression, Inflows& inflows) {
  Indices open;
  Indices senders;
  for (Index place = 0; place < count(inflows.links); ++place) {
    if (inflows.links[place].status == Status::kept) continue;
    open.push_back(place);
    senders.push_back(inflows.links[place].from);
  }
  if (open.empty()) return false;
  const Matrix residuals = regression.residuals();
  const std::vector<Peaks> peaks =
      scan(context.pyramid, senders, Pyramid(residuals, context.rules.longest_lag),
           context.rules.lags());
  Vector evidence(count(open));
  const auto passes = [&](const Peaks& own) { return context.may_pass(own.delayed.log_p); };
  const bool rivals = std::count_if(peaks.begin(), peaks.end(), passes) > 1;
  for (Index s = 0; s < count(open); ++s) {
    Link& link = inflows.links[open[s]];
    link.shape = peaks[s].any.shape;
    link.log_p = peaks[s].any.log_p;
    // A lead that was there and goes once other links are given has come through them.
    if (link.status == Status::shared) link.status = Status::indirect;
    if (context.may_pass(link.log_p)) link.status = Status::shared;
    // The scan blurs long delays most, which would favour a nearer sibling over the common sender.
    const Peak delayed = rivals && passes(peaks[s])
                             ? regression.sharpen(link.from, peaks[s].delayed.shape, residuals)
                             : peaks[s].delayed;
    evidence[s] = context.twin[link.from] >= 0 ? -kInfinity : -delayed.log_p;
    // A sender that is seen in a part of the rows shows that part of its link, smeared over the
    // rows between. Without allowing for both, a well-read zone upstream would take its place.
    if (context.may_pass(-evidence[s]))
      evidence[s] *= std::pow(as_real(residuals.rows()) / context.series.observed(link.from), 2);
  }
  Indices order = falling_order(evidence);
  order.resize(
      count(inflows.humps) < tuning::kMostHumps ? std::min(count(order), tuning::kMostHumps) : 0);
  for (const Index s : order) {
    if (std::isinf(evidence[s])) break;
    Link& link = inflows.links[open[s]];
    Link hump = link;
    hump.shape = peaks[s].delayed.shape;
    regression.test(hump, residuals);
    if (!context.may_pass(hump.log_p)) {
      // Bursts can make the scan's evidence too strong. Where it was weak as well, so is the rest.
      if (!context.may_pass(-evidence[s])) break;
      if (peaks[s].any.log_p == peaks[s].delayed.log_p)
        link = hump, link.status = Status::insignificant;
      continue;
    }
    link = hump;
    link.status = hump.shown ? Status::kept : Status::shared;
    if (!hump.shown) continue;
    regression.add(hump);
    inflows.humps.push_back(open[s]);
    return true;
  }
  return false;
}

Inflows search_forwards(const Context& context, Index zone) {
  InflowRegression regression = context.regression(zone);
  Inflows inflows;
  if (!context.rules.imposed) {
    for (Index from = 0; from < context.series.zones; ++from) {
      if (from != zone) inflows.links.push_back({from, zone});
    }
    while (add_hump(context, regression, inflows)) {
    }
    return inflows;
  }
  for (Link link : *context.rules.imposed) {
    if (link.to != zone) continue;
    regression.test(link, regression.residuals());
    regression.add(link);
    inflows.humps.push_back(count(inflows.links));
    inflows.links.push_back(link);
  }
  return inflows;
}

// Tests each hump given the others, the last first, and drops those that no longer hold.
void search_backwards(const Context& context, Index zone, Inflows& inflows) {
  InflowRegression regression = context.regression(zone);
  std::vector<Link*> active;
  for (const Index place : inflows.humps) {
    Link& hump = inflows.links[place];
    if (hump.status != Status::kept) continue;
    regression.add(hump);
    active.push_back(&hump);
  }
  for (Index h = count(active) - 1; h >= 0 && count(inflows.humps) > 1; --h) {
    Link& hump = *active[h];
    regression.test(hump, regression.residuals(h), h);
    if (context.rules.imposed || context.may_pass(hump.log_p)) continue;
    hump.status = Status::indirect;
    regression.remove(h);
  }
}

}  // namespace

Search search_links(const NodeSeries& series, const SearchRules& rules, const Workers& workers) {
  Search search{{}, Matrix(series.levels.rows(), series.zones), Indices(series.zones, -1)};
  for (Index zone = 0; zone < series.zones; ++zone) {
    search.residuals.col(zone) =
        series.innovations[zone].col(0).segment(series.lead, series.levels.rows());
  }
  const Pyramid pyramid(search.residuals, rules.longest_lag);
  if (!rules.imposed) search.twin = find_twins(series, pyramid, workers);
  const Context context{series, rules, pyramid, search.twin};

  std::vector<Inflows> inflows(series.zones);
  workers.for_each(series.zones,
                   [&](Index zone) { inflows[zone] = search_forwards(context, zone); });
  std::vector<Link*> humps;
  for (Inflows& into : inflows) {
    for (Link& link : into.links) {
      if (link.status == Status::kept || link.status == Status::shared) humps.push_back(&link);
    }
  }
  if (!rules.imposed) mark_echoes(humps, series);
  workers.for_each(series.zones,
                   [&](Index zone) { search_backwards(context, zone, inflows[zone]); });
  for (const Inflows& into : inflows) {
    search.links.insert(search.links.end(), into.links.begin(), into.links.end());
  }
  control_discoveries(search.links, rules);

  workers.for_each(series.zones, [&](Index zone) {
    // What the zones share at one time must stay in these residuals, for the drivers.
    InflowRegression regression(series, pyramid, search.twin, zone, rules.lags(), true);
    for (const Link& link : search.links) {
      if (link.to == zone && link.status == Status::kept) regression.add(link);
    }
    search.residuals.col(zone) = regression.residuals().col(0);
  });
  return search;
}

}  // namespace msgm
