#include "core/zoning/zoning.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/zoning/embedding.h"
#include "core/zoning/kmeans.h"
#include "core/zoning/whiten.h"

namespace msgm::start {
namespace {

constexpr Index kSampleSites = 512;
constexpr Index kExtraSites = 256;
// A site fits poorly below this share of the median site's correlation with its zone.
constexpr double kPoorFit = 0.75;
// However short the record, a site this close to a zone's signal is not taken for noise.
constexpr double kEvidentFit = 0.3;
// A site may mirror its zone, but a negative correlation counts for only this much.
constexpr double kMirrorShare = 0.5;

Indices first_indices(Index n) {
  Indices indices(n);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

Indices rising_order(const VectorView& key) {
  Indices order = first_indices(key.size());
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return key[a] < key[b]; });
  return order;
}

// Sorting by a random projection gives an order that the columns' own order has no part in.
Indices sample_sites(const Panel& panel, Index size, Draws& draws, const Workers& workers) {
  const Matrix key = cross(panel.values, draws.centred(panel.values.rows(), 1), workers);
  const Indices order = rising_order(key.col(0));
  Indices sample(std::min(size, panel.size()));
  for (Index i = 0; i < count(sample); ++i) sample[i] = order[i * panel.size() / count(sample)];
  return sample;
}

struct Assignment {
  Indices zone;
  Vector fit;               // a site's correlation with its zone's signal
  std::vector<bool> noise;  // whether chance explains that
};

// Each site joins the zone whose signal it follows best.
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
    (value.max(-kMirrorShare * value) * with.samples.row(i).array().min(100).sqrt())
        .maxCoeff(&zone);
    result.fit[i] = std::abs(value[zone]);
    result.noise[i] = result.fit[i] < kEvidentFit && std::abs(with.evidence(i, zone)) < chance;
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

// The sites outside the sample that fit worst: they may form a small zone that it missed.
Indices overlooked_sites(const Vector& fit, const Indices& sample) {
  std::vector<bool> sampled(fit.size());
  for (const Index site : sample) sampled[site] = true;
  const Indices order = rising_order(fit);
  const double poor = kPoorFit * fit[order[order.size() / 2]];
  Indices sites;
  for (const Index site : order) {
    if (!sampled[site] && fit[site] < poor && count(sites) < kExtraSites) sites.push_back(site);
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
  const Indices order = rising_order(key);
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
    const Indices sample = sample_sites(panel, kSampleSites, draws, workers);
    const Matrix correlation = correlate(panel, sample, workers).value;
    const Indices own = first_indices(panel.size());
    return {own, own, ZoneCount{options.zones},
            neighbour_embedding(panel, sample, correlation, 1, draws, workers)};
  }
  Indices sample = sample_sites(panel, std::max(kSampleSites, 2 * options.zones), draws, workers);
  Attempt attempt = zones_from(panel, sample, options, draws, workers);
  if (const Indices extra = overlooked_sites(attempt.sites.fit, sample); count(extra) > 1) {
    sample.insert(sample.end(), extra.begin(), extra.end());
    attempt = zones_from(panel, sample, options, draws, workers);
  }
  const Index zones = attempt.count.zones;
  return {numbered_by_size(attempt.sites, zones), attempt.initial, attempt.count,
          neighbour_embedding(panel, sample, attempt.correlation, zones, draws, workers)};
}

}  // namespace msgm::start
