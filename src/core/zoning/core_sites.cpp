#include "core/zoning/core_sites.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace msgm::start {
namespace {

constexpr double kLeastCorrelation = 0.01;
// Many similarities reach 1. The correlation then ranks them, not the order of the sites.
constexpr double kTieBreak = 1e-6;

// For each site, the other whose positive correlation with it is best established.
Indices closest_partners(const Correlations& correlations) {
  Indices partner(correlations.value.cols());
  for (Index j = 0; j < count(partner); ++j) {
    const auto value = correlations.value.col(j).array();
    (value * value.abs() * correlations.samples.col(j).array()).maxCoeff(&partner[j]);
  }
  return partner;
}

// With one signal behind them, two sites correlate by the product of their loadings. The partner
// and its own partner are taken to load equally.
double loading_of(Index site, const Indices& partner, const Matrix& correlation) {
  const auto best = [&](Index i) {
    return std::max(correlation(i, partner[i]), kLeastCorrelation);
  };
  return best(site) / std::sqrt(std::max(best(site), best(partner[site])));
}

Indices core_members(const Correlations& correlations, const Indices& partner, Index zones) {
  const Index n = count(partner);
  const double chance = chance_level(n * (n - 1) / 2);
  Indices members;
  Vector evidence(n);
  for (Index i = 0; i < n; ++i) {
    evidence[i] = correlations.evidence(i, partner[i]);
    if (evidence[i] > chance) members.push_back(i);
  }
  if (count(members) >= std::max<Index>(zones, 1)) return members;
  members.resize(n);
  std::iota(members.begin(), members.end(), 0);
  std::stable_sort(members.begin(), members.end(),
                   [&](Index a, Index b) { return evidence[a] > evidence[b]; });
  members.resize(std::max<Index>(zones, 1));
  return members;
}

}  // namespace

Core find_core(const Indices& sample, const Correlations& correlations, Index zones) {
  const Indices partner = closest_partners(correlations);
  const Indices members = core_members(correlations, partner, zones);
  const Index n = count(members);
  Core core{Indices(n), Vector(n), Matrix(n, n), Matrix(n, n)};
  for (Index i = 0; i < n; ++i) {
    core.sites[i] = sample[members[i]];
    core.loading[i] = loading_of(members[i], partner, correlations.value);
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      const double shared = core.loading[i] * core.loading[j];
      const double value = correlations.value(members[i], members[j]);
      core.similarity(i, j) = std::clamp(value / shared, -1.0, 1.0) + kTieBreak * value;
      core.weight(i, j) = correlations.samples(members[i], members[j]) * shared * shared;
    }
  }
  return core;
}

}  // namespace msgm::start
