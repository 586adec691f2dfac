#include "core/zoning/zoning.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/zoning/embedding.h"
#include "core/zoning/kmeans.h"
#include "core/zoning/whiten.h"

namespace msgm::start {
namespace {

constexpr Index kSampleSites = 512;
constexpr Index kExtraSites = 256;

struct Assignment {
  Indices zone;
  Vector fit;               // a site's correlation with its zone's signal
  std::vector<bool> noise;  // whether chance explains that
};

// Each site joins the zone whose signal it follows or mirrors best.
Assignment assign(const Panel& panel, const Core& core, const Indices& label, Index zones,
                  const Workers& workers) {
  Matrix weights = Matrix::Zero(core.size(), zones);
  for (Index i = 0; i < core.size(); ++i) weights(i, label[i]) = core.loading[i];
  const Correlations with = correlate(panel, combine(panel, core.sites, weights, workers), workers);
  const Index sites = panel.size();
  const double chance = chance_level(sites * zones);
  Assignment result{Indices(sites), Vector(sites), std::vector<bool>(sites)};
  for (Index i = 0; i < sites; ++i) {
    const auto value = with.value.row(i).array();
    Index& zone = result.zone[i];
    // Rows in common matter too: a few of them correlate well by chance.
    (value.abs() * with.samples.row(i).array().min(tuning::kAmpleRows).sqrt()).maxCoeff(&zone);
    result.fit[i] = std::abs(value[zone]);
    result.noise[i] =
        result.fit[i] < tuning::kEvidentFit && std::abs(with.evidence(i, zone)) < chance;
  }
  return result;
}

// Every zone keeps the core site that fits best among its own.
void keep_zones_filled(const Core& core, const Indices& label, Index zones, Assignment& sites) {
  Indices anchor(zones, -1);
  const auto merit = [&](Index site, Index zone) {
    return sites.fit[site] + (sites.zone[site] == zone ? 2 : 0);
  };
  for (Index i = 0; i < core.size(); ++i) {
    Index& best = anchor[label[i]];
    if (best < 0 || merit(core.sites[i], label[i]) > merit(best, label[i])) best = core.sites[i];
  }
  for (Index zone = 0; zone < zones; ++zone) sites.zone[anchor[zone]] = zone;
}

struct Attempt {
  Matrix correlation;  // within the sample
  ZoneCount count;
  Indices initial;
  Assignment sites;
};

Attempt zones_from(const Panel& panel, const Indices& sample, const Options& options, Draws& draws,
                   const Workers& workers) {
  Correlations correlations = correlate(panel, sample, workers);
  const Core core = find_core(sample, correlations, options.zones);
  const ZoneCount chosen = options.zones > 0 ? ZoneCount{options.zones}
                                             : count_zones(core, panel.size(), panel.values.rows());
  const Index zones = chosen.zones;
  const Matrix points = spectral_embedding(core, zones, draws, workers);
  const Clustering labels = cluster(points, zones, options.random, draws, workers);

  Assignment sites = assign(panel, core, labels.refined, zones, workers);
  Indices initial = labels.initial == labels.refined
                        ? sites.zone
                        : assign(panel, core, labels.initial, zones, workers).zone;
  for (Index i = 0; i < core.size(); ++i) initial[core.sites[i]] = labels.initial[i];
  for (const Index site : core.sites) sites.noise[site] = false;
  keep_zones_filled(core, labels.refined, zones, sites);
  return {std::move(correlations.value), chosen, std::move(initial), std::move(sites)};
}

// The first sites, without the sparsely read ones. Their innovations span many rows, so they would
// resemble each other more than their zones.
Indices sample_sites(const Panel& panel, Index zones) {
  Indices sites = sequence(panel.size());
  const auto sparse = std::stable_partition(sites.begin(), sites.end(), [&](Index site) {
    return panel.spacing[site] <= tuning::kSparseSpacing;
  });
  sites.resize(
      std::max(std::min<Index>(std::max(kSampleSites, 2 * zones), sparse - sites.begin()), zones));
  return sites;
}

// The sites outside the sample that fit worst: they may form a small zone that it missed. A sparse
// site always fits less well, so it must fit no zone at all.
Indices overlooked_sites(const Panel& panel, const Assignment& assigned, const Indices& sample) {
  const Vector& fit = assigned.fit;
  std::vector<bool> sampled(fit.size());
  for (const Index site : sample) sampled[site] = true;
  const Indices order = falling_order(-fit);
  const double poor = tuning::kPoorFit * fit[order[order.size() / 2]];
  Indices sites;
  for (const Index site : order) {
    const bool misfit =
        panel.spacing[site] > tuning::kSparseSpacing ? assigned.noise[site] : fit[site] < poor;
    if (!sampled[site] && misfit && count(sites) < kExtraSites) sites.push_back(site);
  }
  return sites;
}

// Zones of equal size are numbered as their first sites come.
Indices numbered_by_size(const Assignment& sites, Index zones) {
  const Index n = count(sites.zone);
  Vector key = Vector::Zero(zones);
  for (Index i = 0; i < n; ++i) {
    if (sites.noise[i]) continue;
    double& own = key[sites.zone[i]];
    own += (own == 0 ? static_cast<double>(i) / static_cast<double>(n) : 0) - 1;
  }
  const Indices order = falling_order(-key);
  Indices number(zones), zone(n);
  for (Index i = 0; i < zones; ++i) number[order[i]] = i;
  for (Index i = 0; i < n; ++i) zone[i] = sites.noise[i] ? -1 : number[sites.zone[i]];
  return zone;
}

}  // namespace

Zoning find_zones(const MatrixView& series, const Options& options, const Workers& workers) {
  Draws draws(options.seed);
  const Panel panel = whiten(series, workers);
  if (options.zones == panel.size()) {
    const Indices sample = sequence(std::min(kSampleSites, panel.size()));
    const Matrix correlation = correlate(panel, sample, workers).value;
    const Indices own = sequence(panel.size());
    return {own, own, ZoneCount{options.zones},
            neighbour_embedding(panel, sample, correlation, 1, draws, workers)};
  }
  Indices sample = sample_sites(panel, options.zones);
  Attempt attempt = zones_from(panel, sample, options, draws, workers);
  if (const Indices extra = overlooked_sites(panel, attempt.sites, sample); count(extra) > 1) {
    sample.insert(sample.end(), extra.begin(), extra.end());
    attempt = zones_from(panel, sample, options, draws, workers);
  }
  const Index zones = attempt.count.zones;
  return {numbered_by_size(attempt.sites, zones), attempt.initial, attempt.count,
          neighbour_embedding(panel, sample, attempt.correlation, zones, draws, workers)};
}

}  // namespace msgm::start
