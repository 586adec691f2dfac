#include "core/zoning/zone_count.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/tuning.h"

namespace msgm {
namespace {

// The similarities, rising, at which average linkage joins two groups. A lone site is not a group.
// A chain of nearest neighbours grows until its last two are each other's.
std::vector<double> linkage_levels(Matrix similarity, Matrix weight) {
  constexpr double kJoined = -2;
  similarity.diagonal().setConstant(kJoined);
  std::vector<bool> is_group(similarity.rows());
  std::vector<double> levels;
  Indices chain{0};
  for (Index groups = similarity.rows(); groups > 1;) {
    const Index last = chain.back();
    const Index kept = chain[std::max<Index>(count(chain) - 2, 0)];
    Index nearest = 0;
    const double level = similarity.col(last).maxCoeff(&nearest);
    if (level > similarity(kept, last)) {
      chain.push_back(nearest);
      continue;
    }
    chain.resize(std::max<Index>(count(chain) - 2, 1));
    if (is_group[last] && is_group[kept]) levels.push_back(std::max(level, 0.0));
    is_group[kept] = true;
    const Vector total = weight.col(kept) + weight.col(last);
    const Vector mean =
        similarity.col(kept).array() + weight.col(last).array() / (total.array() + 1e-100) *
                                           (similarity.col(last) - similarity.col(kept)).array();
    similarity.row(kept) = similarity.col(kept) = mean;
    weight.row(kept) = weight.col(kept) = total;
    similarity.row(last).setConstant(similarity(kept, kept) = kJoined);
    --groups;
  }
  std::sort(levels.begin(), levels.end());
  return levels;
}

}  // namespace

ZoneCount count_zones(const Core& core, Index sites, Index rows) {
  if (core.sites.size() < 2) return {1, CountRule::kUnrelated};
  const std::vector<double> levels = linkage_levels(core.similarity, core.weight);
  const auto cut = [&](Index zones, CountRule rule) {
    return ZoneCount{zones, rule, zones <= count(levels) ? levels[zones - 1] : 1,
                     zones > 1 ? levels[zones - 2] : 0};
  };
  ZoneCount best = cut(1, CountRule::kGap);
  if (best.within >= tuning::kZoneSimilarity) return best;
  // A gap that leaves every zone tight comes before a wider one that does not.
  std::pair<bool, double> merit{false, 0};
  for (Index zones = 2; zones <= std::min(tuning::kMostZones, count(levels) + 1); ++zones) {
    const ZoneCount candidate = cut(zones, CountRule::kGap);
    // The ratio of the distances between and within zones. Both get an offset, so that fine
    // structure in a zone is no gap. It shrinks with the distances when a shared driver lifts the
    // lowest level.
    const double far = 1 + (1 - levels.front()) / 2;
    const double gap = (far - candidate.between) / (far - candidate.within);
    // The steps in a continuous field are largest between its last few groups, and between small
    // groups of close neighbours.
    const double step =
        tuning::kFieldGap * std::max(1 / std::sqrt(as_real(zones)), candidate.between);
    const std::pair own(candidate.within >= tuning::kZoneSimilarity, gap);
    if (gap > 1 + step && own > merit) best = candidate, merit = own;
  }
  if (best.zones > 1) return best;
  const Index at_level =
      1 + std::lower_bound(levels.begin(), levels.end(), tuning::kZoneSimilarity) - levels.begin();
  const Index limit =
      std::clamp<Index>(std::min<Index>(std::lround(std::sqrt(0.5 * static_cast<double>(sites))),
                                        rows / tuning::kRowsPerZone),
                        1, tuning::kMostZones);
  return at_level <= limit ? cut(at_level, CountRule::kLevel) : cut(limit, CountRule::kLimit);
}

}  // namespace msgm
