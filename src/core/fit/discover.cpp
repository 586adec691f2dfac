#include "core/fit/discover.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/dense.h"
#include "core/base/tuning.h"
#include "core/links/drainage.h"
#include "core/links/drivers.h"
#include "core/links/link_search.h"
#include "core/links/travel_time.h"
#include "core/links/verdicts.h"

namespace msgm {

namespace {

NodeSeries series_of(const Panel& panel, const Plan& plan, const Workers& workers) {
  return {panel,  plan.options.labels, plan.options.zones, plan.global_lags, plan.options.clip,
          workers};
}

// Each zone's mean of the sites' rows.
Matrix zone_means(const MatrixView& values, const Options& options) {
  Matrix means(options.zones, values.cols());
  const std::vector<Indices> members = members_of(options.labels, options.zones);
  for (Index zone = 0; zone < options.zones; ++zone)
    means.row(zone) = select(values, members[zone]).colwise().mean();
  return means;
}

// Adds the pairs outside a forest or a known network, which are not tested.
void add_other_pairs(Index zones, Links& links) {
  Matrix linked = Matrix::Identity(zones, zones);
  for (const Link& link : links) linked(link.from, link.to) = 1;
  for (Index i = 0; i < linked.size(); ++i) {
    if (linked(i) == 0)
      links.push_back({i % zones, i / zones, Link::Status::insignificant, {NAN, NAN}, NAN, NAN});
  }
}

void measure_travel_times(const NodeSeries& series, const Plan& plan, Links& links,
                          const Workers& workers) {
  std::vector<std::vector<Link*>> inflows(series.zones);
  for (Link& link : links) {
    if (link.status == Link::Status::kept) inflows[link.to].push_back(&link);
  }
  workers.for_each(series.zones, [&](Index zone) {
    fit_travel_times(series, inflows[zone], {0, plan.global_lags + 1}, plan.options.clip);
  });
}

}  // namespace

Structure discover(const Panel& panel, const Plan& plan, const Workers& workers) {
  const Options& options = plan.options;
  NodeSeries series = series_of(panel, plan, workers);
  SearchRules rules{plan.link_lags(), options.fdr, options.zones * (options.zones - 1)};
  // About where the procedure would stop, were there a few links into each zone.
  rules.entry =
      std::log(options.fdr / std::max(as_real(options.zones - 1) / tuning::kFewLinks, 1.0));
  Drainage drainage;
  if (options.forest || options.known_links) {
    const Gauges gauges{series.levels, zone_means(panel.positions, options),
                        zone_means(panel.magnitudes, options)};
    drainage = find_drainage(gauges, options.known_links, workers);
    for (Link& link : drainage.links)
      link.shape.centre = std::min(link.shape.centre, as_real(plan.global_lags));
    rules.imposed = drainage.links;
    rules.hypotheses = options.known_links
                           ? count(drainage.links)
                           : std::min(rules.hypotheses, options.zones * tuning::kFewLinks);
  }
  Search search = search_links(series, rules, workers);
  series.pyramid.levels.clear();  // as the next step needs the most memory
  if (!options.trial) {
    measure_travel_times(series, plan, search.links, workers);
    confirm_links(search.links, rules.imposed.has_value());
  }
  if (rules.imposed) add_other_pairs(options.zones, search.links);
  for (Link& link : search.links) {
    link.evidence = rules.imposed ? drainage.evidence(link.from, link.to) : -link.log_p;
    // A lead that other links or shared forcing explain ranks below every link, and above no lead.
    if (link.status == Link::Status::indirect || link.status == Link::Status::shared)
      link.evidence = std::min(link.evidence, 0.0);
  }
  return {std::move(search.links),
          find_drivers(search.residuals, series.observed.mean(), options.drivers), series.clipped,
          rules.imposed ? Indices(options.zones, -1) : series.twin};
}

Structure describe(const Panel& panel, const Plan& plan, Links links, const Workers& workers) {
  measure_travel_times(series_of(panel, plan, workers), plan, links, workers);
  return {std::move(links), {}, Vector::Zero(plan.options.zones), Indices(plan.options.zones, -1)};
}

}  // namespace msgm
