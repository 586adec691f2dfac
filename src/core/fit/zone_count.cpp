#include "core/fit/zone_count.h"

#include <algorithm>
#include <cmath>

namespace msgm::start {
namespace {

constexpr Index kMostZones = 64;
// Added to distances before their ratio is taken, so that fine structure in a zone is no gap.
constexpr double kDistanceFloor = 0.2;
constexpr double kClearGap = 1.3;
constexpr double kLevel = 0.5;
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

double gap(const ZoneCount& cut) {
  return (1 + kDistanceFloor - cut.between) / (1 + kDistanceFloor - cut.within);
}

}  // namespace

ZoneCount count_zones(const Core& core, Index sites) {
  if (core.size() < 2) return {1, CountRule::kUnrelated};
  const std::vector<double> levels = Linkage(core).levels();
  const auto cut = [&](Index zones, CountRule rule) {
    return ZoneCount{zones, rule, zones <= count(levels) ? levels[zones - 1] : 1,
                     zones > 1 ? levels[zones - 2] : 0};
  };
  ZoneCount best = cut(1, CountRule::kGap);
  for (Index zones = 2; zones <= std::min(kMostZones, count(levels) + 1); ++zones) {
    if (gap(cut(zones, CountRule::kGap)) > gap(best)) best = cut(zones, CountRule::kGap);
  }
  if (gap(best) >= kClearGap) return best;
  const Index at_level =
      1 + std::lower_bound(levels.begin(), levels.end(), kLevel) - levels.begin();
  const Index limit = std::min<Index>(kMostZones, std::lround(std::sqrt(sites)));
  return at_level <= limit ? cut(at_level, CountRule::kLevel) : cut(limit, CountRule::kLimit);
}

}  // namespace msgm::start
