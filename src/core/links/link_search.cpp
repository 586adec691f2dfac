#include "core/links/link_search.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/links/inflow_regression.h"
#include "core/links/verdicts.h"

namespace msgm {

namespace {

using Status = Link::Status;

// Takes the senders of `links` by falling evidence, and returns the first that shows transport. A
// lead without a dead time, or one that fails on the sender's own part, is marked as shared.
Link* next_hump(const NodeSeries& series, const SearchRules& rules,
                const InflowRegression& regression, Links& links) {
  const Matrix residuals = regression.residuals();
  const std::vector<Peak> peaks = scan(series.pyramid, {residuals, rules.lags.end - 1}, rules.lags);
  Vector evidence = Vector::Constant(count(links), -kInfinity);
  for (Index l = 0; l < count(links); ++l) {
    Link& link = links[l];
    if (link.status == Status::kept) continue;
    const auto [shape, log_p] = peaks[link.from];
    link.shape = shape;
    link.log_p = log_p;
    // A lead that was there and goes once other links are given has come through them.
    if (link.status == Status::shared) link.status = Status::indirect;
    if (log_p < rules.entry) link.status = Status::shared;
    if (series.twin[link.from] >= 0) continue;
    // The scan blurs long delays most, which would favour a nearer sibling over the common sender.
    // A sender that is seen in a part of the rows shows that part of its link, smeared over the
    // rows between. Without allowing for both, a well-read zone upstream would take its place.
    evidence[l] = log_p >= rules.entry
                      ? -log_p
                      : -regression.sharpen(link.from, shape, residuals).log_p *
                            std::pow(as_real(residuals.rows()) / series.observed[link.from], 2);
  }
  Indices order = falling_order(evidence);
  order.resize(std::min(count(order), tuning::kMostHumps));
  for (const Index l : order) {
    if (std::isinf(evidence[l])) break;
    Link& link = links[l];
    regression.test(link, residuals, false);
    if (link.log_p < rules.entry) link.status = link.shown ? Status::kept : Status::shared;
    if (link.status == Status::kept) return &link;
    if (link.log_p < rules.entry) continue;
    // Bursts can make the scan's evidence too strong. Where it was weak as well, so is the rest.
    if (link.status != Status::shared) break;
    link.status = Status::insignificant;
  }
  return nullptr;
}

// Every candidate into one `zone`. Writes what its humps leave of its innovations.
Links search_inflows(const NodeSeries& series, const SearchRules& rules, Index zone,
                     Eigen::Ref<Vector> left) {
  InflowRegression regression(series, zone, rules.lags);
  Links links;
  std::vector<Link*> humps;
  if (rules.imposed) {
    std::copy_if(rules.imposed->begin(), rules.imposed->end(), std::back_inserter(links),
                 [&](const Link& link) { return link.to == zone; });
    for (Link& link : links) {
      regression.test(link, regression.residuals(), true);
      regression.add(*humps.emplace_back(&link));
    }
  } else {
    for (Index from = 0; from < series.zones; ++from) {
      if (from != zone) links.push_back({from, zone});
    }
    while (Link* hump = next_hump(series, rules, regression, links)) {
      regression.add(*humps.emplace_back(hump));
      if (count(humps) == tuning::kMostHumps) break;
    }
  }
  // Each is tested given the others, the last first.
  for (Index h = count(humps) - 1; h >= 0 && count(humps) > 1; --h) {
    Link& hump = *humps[h];
    regression.test(hump, regression.residuals(hump.from), rules.imposed.has_value());
    if (rules.imposed || hump.log_p < rules.entry) continue;
    hump.status = Status::indirect;
    regression.remove(hump);
  }
  // What the zones share at one time must stay, for the drivers.
  left = regression.residuals(InflowRegression::kForcing).col(0);
  return links;
}

}  // namespace

Search search_links(const NodeSeries& series, const SearchRules& rules, const Workers& workers) {
  Search search{{}, Matrix(series.levels.rows(), series.zones)};
  std::vector<Links> inflows(series.zones);
  workers.for_each(series.zones, [&](Index zone) {
    inflows[zone] = search_inflows(series, rules, zone, search.residuals.col(zone));
  });
  for (const Links& into : inflows)
    search.links.insert(search.links.end(), into.begin(), into.end());
  if (!rules.imposed) mark_echoes(search.links, series);
  control_discoveries(search.links, rules);
  return search;
}

}  // namespace msgm
