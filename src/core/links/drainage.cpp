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

constexpr Index kPartners = 12;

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

// What is known of each ordered pair of zones, from x to.
struct Pairs {
  // Lagged correlations are found for each zone's most likely partners, and for the `known` links.
  Pairs(const Gauges& gauges, const std::vector<Indices>& known, const Workers& workers)
      : distance(relative_distances(gauges.positions)),
        growth(growth_of(gauges.magnitudes)),
        likeness(distance.rows(), std::vector<Likeness>(distance.rows())) {
    const Index zones = distance.rows();
    const Rises rises(gauges.levels, workers);
    const tuning::LinkOdds& weights = growth ? tuning::kVolumeOdds : tuning::kLevelOdds;
    odds = weights.base + weights.similarity * rises.similarity.array() +
           weights.distance * (distance + tuning::kLeastDistance).log() +
           weights.detour * detours(distance) + weights.partial * rises.partial.array().max(0);
    if (growth)
      odds += weights.growth * (*growth / tuning::kGaugeError).tanh() +
              weights.main_stem * growth->max(0);
    odds.matrix().diagonal().setConstant(-kInfinity);
    Matrix wanted = Matrix::Zero(zones, zones);
    for (const Indices& ends : known) wanted(ends[0], ends[1]) = 1;
    for (Index a = 0; a < zones; ++a) {
      const Indices order = falling_order(odds.row(a).transpose());
      for (Index i = 0; i < std::min(zones - 1, kPartners); ++i) wanted(a, order[i]) = 1;
    }
    workers.for_each(zones, [&](Index a) {
      Indices partners;
      for (Index b = 0; b < zones; ++b) {
        if (wanted(a, b) + wanted(b, a) > 0) partners.push_back(b);
      }
      const std::vector<Likeness> found = rises.compare(a, partners);
      for (Index i = 0; i < count(found); ++i) {
        const Index b = partners[i];
        likeness[a][b] = found[i];
        odds(a, b) += weights.similarity * (found[i].similarity - rises.similarity(a, b)) +
                      weights.lead * std::tanh(found[i].lead / tuning::kClearLead);
      }
    });
  }

  Link link(Index from, Index to, double evidence) const {
    Link made{from, to, Link::Status::kept, likeness[from][to].ahead};
    made.supported = !(likeness[from][to].leads && likeness[from][to].lead < 0);
    made.evidence = evidence;
    return made;
  }

  Array distance;
  std::optional<Array> growth;
  std::vector<std::vector<Likeness>> likeness;  // of the compared pairs
  Array odds;                                   // their logs
};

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

}  // namespace

Drainage find_drainage(const Gauges& gauges, const std::optional<std::vector<Indices>>& known,
                       const Workers& workers) {
  const Index zones = gauges.levels.cols();
  if (zones < 2) return {{}, Matrix::Zero(zones, zones)};
  const Pairs pairs(gauges, known.value_or(std::vector<Indices>()), workers);
  Drainage found{{}, marginal_log_odds(pairs.odds)};
  if (known) {
    for (const Indices& ends : *known) {
      found.links.push_back(pairs.link(ends[0], ends[1], kInfinity));
      if (found.evidence(ends[1], ends[0]) > 0) found.links.back().supported = false;
    }
    return found;
  }
  const InflowScore score = [&](Index zone, const Indices& inflows) {
    double total = pairs.growth ? 0 : -tuning::kConfluence * as_real(count(inflows) - 1);
    for (const Index from : inflows) {
      // A creek need not show in the river that it joins, but a level has nothing else to go by.
      const bool possible = pairs.growth || pairs.likeness[from][zone].related;
      total += std::clamp(pairs.odds(from, zone), -50.0, possible ? kInfinity : -1);
    }
    const bool joins = pairs.growth && gauges.positions.cols() > 0;
    return total + (joins ? joining_odds(pairs.distance, *pairs.growth, zone, inflows) : 0);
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
    found.links.push_back(pairs.link(from, to, found.evidence(from, to)));
  }
  return found;
}

}  // namespace msgm
