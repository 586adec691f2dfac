#include "core/links/drainage.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <optional>

#include "core/base/dense.h"
#include "core/base/tuning.h"
#include "core/links/drainage_search.h"
#include "core/links/rises.h"
#include "core/series/robust.h"

namespace msgm {
namespace {

using Array = Eigen::ArrayXXd;

// In units of the median distance to a nearest neighbour. Without positions, that of the typical
// pair of neighbours in a tree of so many zones.
Array relative_distances(const Matrix& positions) {
  const Index zones = positions.rows();
  Array distance = Array::Zero(zones, zones);
  std::vector<double> spacings;
  for (Index zone = 0; zone < zones && positions.cols() > 0; ++zone) {
    distance.col(zone) = (positions.rowwise() - positions.row(zone)).rowwise().norm();
    if (distance.col(zone).maxCoeff() > 0)
      spacings.push_back((distance.col(zone) > 0).select(distance.col(zone), kInfinity).minCoeff());
  }
  if (spacings.empty()) return Array::Constant(zones, zones, std::sqrt(as_real(zones)) / 2);
  return distance / quantile(spacings, 0.5);
}

// How much longer the shortest way through a third zone is, as a log ratio. It is 0 if one lies
// between the two.
Array detours(const Array& distance) {
  Array apart = distance + tuning::kLeastDistance;
  apart.matrix().diagonal().setConstant(kInfinity);
  Array ratios(apart.rows(), apart.cols());
  for (Index b = 0; b < apart.cols(); ++b) {
    for (Index a = 0; a <= b; ++a) {
      ratios(a, b) = ratios(b, a) =
          ((apart.col(a) + apart.col(b)).minCoeff() - tuning::kLeastDistance) /
          (distance(a, b) + tuning::kLeastDistance);
    }
  }
  return ratios.log().min(tuning::kClearDetour);
}

// From x to: the log ratio of the means, if they look like discharges. Those differ by orders of
// magnitude, and their standard deviations with them. Levels have an arbitrary datum.
std::optional<Array> growth_of(const Matrix& magnitudes) {
  if (!(magnitudes.minCoeff() > 0)) return std::nullopt;
  Array logs = magnitudes.array().log();
  logs.rowwise() -= logs.colwise().mean().eval();
  const double left = (logs.col(1) - logs.col(0)).square().mean();
  if (logs.col(0).square().mean() < tuning::kVolumeContrast * (left + tuning::kLeastScatter))
    return std::nullopt;
  return logs.col(0).transpose().replicate(logs.rows(), 1).colwise() - logs.col(0);
}

// From x to.
struct Pairs {
  Array log_distance;
  Array detour;
  Array partial;
  Array similarity;
  Array lead;
  std::vector<std::vector<Likeness>> likeness;  // of the compared pairs
};

Array log_odds(const Pairs& pairs, const std::optional<Array>& growth) {
  const tuning::LinkOdds& weights = growth ? tuning::kVolumeOdds : tuning::kLevelOdds;
  Array odds = weights.base + weights.similarity * pairs.similarity +
               weights.lead * (pairs.lead / tuning::kClearLead).tanh() +
               weights.distance * pairs.log_distance + weights.detour * pairs.detour +
               weights.partial * pairs.partial;
  if (growth)
    odds += weights.growth * (*growth / tuning::kGaugeError).tanh() +
            weights.main_stem * growth->max(0);
  odds.matrix().diagonal().setConstant(-kInfinity);
  return odds;
}

// Lagged correlations are found for each zone's most likely partners, and for those `wanted`.
void compare_likely_pairs(const Rises& rises, const Array& odds, Matrix wanted, Pairs& pairs,
                          const Workers& workers) {
  for (Index a = 0; a < odds.rows(); ++a) {
    const Indices order = falling_order(odds.row(a).transpose());
    for (Index i = 0; i < std::min(odds.rows() - 1, tuning::kPartners); ++i)
      wanted(a, order[i]) = 1;
  }
  workers.for_each(odds.rows(), [&](Index a) {
    Indices partners;
    for (Index b = 0; b < odds.rows(); ++b) {
      if (wanted(a, b) + wanted(b, a) > 0) partners.push_back(b);
    }
    const std::vector<Likeness> found = rises.compare(a, partners);
    for (Index i = 0; i < count(found); ++i) {
      pairs.likeness[a][partners[i]] = found[i];
      pairs.similarity(a, partners[i]) = found[i].similarity;
      pairs.lead(a, partners[i]) = found[i].lead;
    }
  });
}

// Each link's log odds of being in the forest, by the matrix-tree theorem.
Matrix marginal_log_odds(const Array& odds) {
  // Odds past e^20 against an outlet would leave the Laplacian singular to rounding.
  const Eigen::ArrayXd excess = (odds.rowwise().maxCoeff() - 20).max(0);
  const Array lowered = (odds.colwise() - excess).max(-500);
  Matrix laplacian = -lowered.exp();
  laplacian.diagonal().setZero();
  laplacian.diagonal() = 1 - laplacian.rowwise().sum().array();
  const Matrix inverse = laplacian.partialPivLu().inverse();
  const Array logs =
      lowered + ((-inverse.transpose()).colwise() + inverse.diagonal()).array().max(1e-18).log();
  return logs - (1 - logs.exp()).max(1e-12).log();
}

// A tributary joins the river somewhere above its next gauge. So what counts is its distance from
// the straight reach between that `zone` and the largest of its `inflows`. This is what that adds
// to the log odds, which had its distance from the zone.
double joining_odds(const Array& distance, const Array& growth, Index zone,
                    const Indices& inflows) {
  const Index main = *std::min_element(inflows.begin(), inflows.end(), [&](Index a, Index b) {
    return growth(a, zone) < growth(b, zone);
  });
  const double length = distance(main, zone);
  double added = 0;
  for (const Index from : inflows) {
    if (from == main || length == 0) continue;
    const double direct = distance(from, zone);
    const double along =
        (direct * direct + length * length - std::pow(distance(from, main), 2)) / (2 * length);
    const double nearest = std::clamp(along, 0.0, length);
    const double aside =
        std::sqrt(std::max(direct * direct - nearest * (2 * along - nearest), 0.0));
    added += std::tanh(growth(from, main)) *
             std::log((aside + tuning::kLeastDistance) / (direct + tuning::kLeastDistance));
  }
  return tuning::kJoin * tuning::kVolumeOdds.distance * added;
}

Link link_of(Index from, Index to, const Likeness& likeness, double evidence) {
  Link link{from, to, Link::Status::kept, likeness.ahead};
  link.supported = !(likeness.leads && likeness.lead < 0);
  link.evidence = evidence;
  return link;
}

}  // namespace

Drainage find_drainage(const Gauges& gauges, const std::optional<std::vector<Indices>>& known,
                       const Workers& workers) {
  const Index zones = gauges.levels.cols();
  if (zones < 2) return {{}, Matrix::Zero(zones, zones)};
  const Rises rises(gauges.levels, workers);
  const Array distance = relative_distances(gauges.positions);
  const std::optional<Array> growth = growth_of(gauges.magnitudes);
  Pairs pairs{(distance + tuning::kLeastDistance).log(),
              detours(distance),
              rises.partial().array().max(0),
              rises.similarity(),
              Array::Zero(zones, zones),
              std::vector(zones, std::vector<Likeness>(zones))};
  Matrix given = Matrix::Zero(zones, zones);
  for (const Indices& ends : known.value_or(std::vector<Indices>())) given(ends[0], ends[1]) = 1;
  compare_likely_pairs(rises, log_odds(pairs, growth), given, pairs, workers);
  Array odds = log_odds(pairs, growth);
  Drainage found{{}, marginal_log_odds(odds)};
  if (known) {
    for (const Indices& ends : *known) {
      found.links.push_back(link_of(ends[0], ends[1], pairs.likeness[ends[0]][ends[1]], kInfinity));
      if (found.evidence(ends[1], ends[0]) > 0) found.links.back().supported = false;
    }
    return found;
  }
  // A creek need not show in the river that it joins, but a level has nothing else to go by.
  for (Index b = 0; b < zones && !growth; ++b) {
    for (Index a = 0; a < zones; ++a) {
      if (!pairs.likeness[a][b].related) odds(a, b) = std::min(odds(a, b), -1.0);
    }
  }
  const InflowScore score = [&](Index zone, const Indices& inflows) {
    double total = growth ? 0 : -tuning::kConfluence * as_real(count(inflows) - 1);
    for (const Index from : inflows) total += std::max(odds(from, zone), -50.0);
    if (growth && gauges.positions.cols() > 0)
      total += joining_odds(distance, *growth, zone, inflows);
    return total;
  };
  const Downstream downstream = search_forest(found.evidence, score);
  std::vector<bool> flows(zones, false);
  for (Index from = 0; from < zones; ++from) {
    if (downstream[from] >= 0 && pairs.likeness[from][downstream[from]].leads)
      flows[outlet_of(downstream, from)] = true;
  }
  for (Index from = 0; from < zones; ++from) {
    const Index to = downstream[from];
    if (to < 0 || !flows[outlet_of(downstream, from)]) continue;
    found.links.push_back(link_of(from, to, pairs.likeness[from][to], found.evidence(from, to)));
  }
  return found;
}

}  // namespace msgm
