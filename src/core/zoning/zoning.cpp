#include "core/zoning/zoning.h"

#include "core/base/truncated.h"
#include "core/base/tuning.h"
#include "core/series/common_level.h"
#include "core/series/panel.h"
#include "core/series/robust.h"
#include "core/zoning/kmeans.h"
#include "core/zoning/whiten.h"

namespace msgm {
namespace {

constexpr Index kSampleSites = 512;
constexpr Index kExtraSites = 256;
constexpr Index kNeighbourDimensions = 16;

Matrix unit_rows(const Matrix& points) {
  return points.array().colwise() / points.rowwise().norm().array().max(1e-100).eval();
}

// The core's sites in the leading eigenvectors of their normalised similarity graph, where each of
// `zones` well separated groups gathers at one point, whatever its size.
Matrix spectral_embedding(const Core& core, Index zones, Draws& draws, const Workers& workers) {
  // The power fades what a shared driver or a link adds between zones. Weak sites count less.
  const Matrix affinity = core.similarity.array().max(0).square().square();
  const Vector scale = (core.loading.array() / product(affinity, core.loading).array()).sqrt();
  return unit_rows(
      leading_eigen(affinity.cwiseProduct(outer(scale, scale)), zones, draws, workers).vectors);
}

// The core's sites keep their `labels`. Each other joins the zone whose level it follows or mirrors
// best, unless chance explains that. `fit` receives each site's correlation with that level.
Indices assign(const Matrix& white, const Core& core, const Indices& labels, Index zones,
               Vector& fit, const Workers& workers) {
  Indices zone(white.cols(), -1);
  for (Index i = 0; i < count(labels); ++i) zone[core.sites[i]] = labels[i];
  fit.setOnes(white.cols());
  if (count(labels) == white.cols()) return zone;
  const std::vector<Indices> members = members_of(zone, zones);
  Matrix levels(white.rows(), zones);
  workers.for_each(zones, [&](Index k) { levels.col(k) = CommonLevel(white, members[k]).level; });
  const Likenesses with(white, levels, workers);
  // Less its standard error, as a few rows in common correlate well by chance.
  const Matrix merit = with.value.array().abs() - (with.samples.array() + 1).rsqrt();
  for (Index i = 0, best = 0; i < white.cols(); ++i) {
    merit.row(i).maxCoeff(&best);
    fit[i] = std::abs(with.value(i, best));
    if (zone[i] < 0 && (fit[i] >= tuning::kEvidentFit || with.beyond_chance(i, best, merit.size())))
      zone[i] = best;
  }
  return zone;
}

// Each site's correlations with the principal components of a `sample`, in few dimensions.
Matrix neighbour_embedding(const Matrix& white, const MatrixView& sample, const Matrix& correlation,
                           Index zones, Draws& draws, const Workers& workers) {
  const Index rank = std::min({std::max(kNeighbourDimensions, zones), sample.cols(), white.rows()});
  const Matrix components =
      product(zeroed(sample), leading_eigen(correlation, rank, draws, workers).vectors, workers);
  const Matrix points = Correlations(white, components, workers).value;
  if (rank <= kNeighbourDimensions) return unit_rows(points);
  // Dropping components would drop whole zones; a random projection keeps them all apart.
  return unit_rows(product(points, unit_rows(draws.centred(rank, kNeighbourDimensions)), workers));
}

}  // namespace

Zoning find_zones(const MatrixView& series, const Ranges& segments, Index zones, bool random,
                  bool embeds, Draws draws, const Workers& workers) {
  const Whitened white(series, segments, workers);
  const Index first = std::min(std::max(kSampleSites, 2 * zones), series.cols());
  for (Indices sample = sequence(first);;) {
    const Matrix values = select_columns(white.values, sample);
    const Likenesses among(values, values, workers);
    const Core core(sample, among, white.attainable(series, sample, draws, workers), zones);
    const ZoneCount chosen = zones > 0
                                 ? ZoneCount{zones}
                                 : count_zones(core, series.cols(), series.rows() / white.spacing);
    const Clustering labels =
        cluster(spectral_embedding(core, chosen.zones, draws, workers), random, draws, workers);
    Vector fit;
    const Indices zone = assign(white.values, core, labels.refined, chosen.zones, fit, workers);
    // The sites outside the sample that fit worst may form a small zone that it missed, and join it
    // once.
    if (count(sample) == first) {
      const double poor = tuning::kPoorFit * quantile(fit, 0.5);
      for (const Index i : falling_order(-fit)) {
        if (i >= first && fit[i] < poor && count(sample) < first + kExtraSites) sample.push_back(i);
      }
      std::sort(sample.begin(), sample.end());
      if (count(sample) > first + 1) continue;
    }
    Zoning found{zone, zone, chosen, {}};
    if (labels.initial != labels.refined)
      found.initial = assign(white.values, core, labels.initial, chosen.zones, fit, workers);
    if (embeds)
      found.embedding =
          neighbour_embedding(white.values, values, among.value, chosen.zones, draws, workers);
    return found;
  }
}

}  // namespace msgm
