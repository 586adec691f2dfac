#include "core/zoning/zone_count.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/tuning.h"

namespace msgm::start {
namespace {

constexpr double kJoined = -2;

// Average linkage, by chains of nearest neighbours.
class Linkage {
 public:
  explicit Linkage(const Core& core)
      : similarity_(core.similarity), weight_(core.weight), size_(core.size(), 1) {
    similarity_.diagonal().setConstant(kJoined);
  }

  // The similarities, rising, at which two groups join. A lone site is not a group.
  std::vector<double> levels() {
    std::vector<double> levels;
    Indices chain;
    for (Index groups = count(size_); groups > 1;) {
      if (chain.empty()) {
        chain.push_back(std::max_element(size_.begin(), size_.end()) - size_.begin());
      }
      const Index last = chain.back();
      Index nearest = 0;
      const double level = similarity_.col(last).maxCoeff(&nearest);
      if (count(chain) < 2 || level > similarity_(chain[chain.size() - 2], last)) {
        chain.push_back(nearest);
        continue;
      }
      const Index previous = chain[chain.size() - 2];
      chain.resize(chain.size() - 2);
      if (size_[last] > 1 && size_[previous] > 1) levels.push_back(std::max(level, 0.0));
      join(previous, last);
      --groups;
    }
    std::sort(levels.begin(), levels.end());
    return levels;
  }

 private:
  void join(Index kept, Index gone) {
    size_[kept] += size_[gone];
    size_[gone] = 0;
    for (Index i = 0; i < count(size_); ++i) {
      const double total = weight_(i, kept) + weight_(i, gone);
      if (size_[i] > 0 && i != kept && total > 0) {
        similarity_(i, kept) +=
            weight_(i, gone) / total * (similarity_(i, gone) - similarity_(i, kept));
        similarity_(kept, i) = similarity_(i, kept);
        weight_(kept, i) = weight_(i, kept) = total;
      }
      similarity_(gone, i) = kJoined;
    }
  }

  Matrix similarity_;
  Matrix weight_;
  Indices size_;
};

// The ratio of the distances between and within zones. Both get an offset, so that fine structure
// in a zone is no gap. It shrinks with the distances when a shared driver lifts the `lowest` level.
double gap(const ZoneCount& cut, double lowest) {
  const double offset = (1 - lowest) / 2;
  return (1 + offset - cut.between) / (1 + offset - cut.within);
}

// Wider than the steps in a continuous field, which are largest between its last few groups and
// between small groups of close neighbours.
double clear_gap(const ZoneCount& cut) {
  return 1 + std::max({tuning::kFieldGap / std::sqrt(as_real(cut.zones)),
                       tuning::kFieldGap * cut.between});
}

}  // namespace

ZoneCount count_zones(const Core& core, Index sites, Index rows) {
  if (core.size() < 2) return {1, CountRule::kUnrelated};
  const std::vector<double> levels = Linkage(core).levels();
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
    const std::pair own(candidate.within >= tuning::kZoneSimilarity,
                        gap(candidate, levels.front()));
    if (own.second > clear_gap(candidate) && own > merit) best = candidate, merit = own;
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

}  // namespace msgm::start
