#include "core/sensors/places.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/common_level.h"
#include "core/series/lag_graph.h"
#include "core/series/mean_model.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

constexpr Index kMargin = 128;
constexpr double kFinestStep = 0.2;  // in the parameters

// The logs of L, T, L', T', the level's and the noise's variance, and the log odds of m. Lengths
// are in spacings of the sites.
using Parameters = Eigen::Array<double, 7, 1>;

class Stencil {
 public:
  Stencil(const Place& place, double spacing) {
    std::set<std::pair<Index, Index>> chosen;
    const Index sites = count(place.sites);
    Vector nearness(sites);
    Indices lags(sites);
    const double speed = std::abs(place.velocity);
    for (Index i = 0; i < sites; ++i) {
      if (i < tuning::kNearestSites) chosen.insert({i, 0});
      if (i < tuning::kSitesAround) chosen.insert({{i, -1}, {i, 1}});
      const Planar turned = speed > 0 ? place.offsets[i] * std::conj(place.velocity) / speed : 0;
      const bool reached = std::abs(turned.real()) < speed * (kMargin - 1);
      lags[i] = reached ? std::lround(-turned.real() / speed) : 0;
      nearness[i] = -std::hypot(turned.imag(), tuning::kPathDistance * turned.real());
    }
    const Indices order = falling_order(nearness);
    for (Index i = 0; i < std::min(sites, tuning::kSitesOnPath) && speed > 0; ++i)
      chosen.insert({order[i], lags[order[i]]});

    std::vector<Planar> offsets;
    for (const auto& [i, lag] : chosen) {
      cells_.push_back({place.sites[i], lag, 0});
      offsets.push_back(place.offsets[i] / spacing);
    }
    // The place itself comes last.
    cells_.push_back({-1, 0, 0});
    offsets.emplace_back(0);
    const Index size = count(cells_);
    apart_.resize(size * (size + 1) / 2, 4);
    for (Index j = 0, row = 0; j < size; ++j) {
      for (Index i = j; i < size; ++i) {
        const auto later = as_real(cells_[j].lag - cells_[i].lag);
        apart_.row(row++) << std::abs(offsets[i] - offsets[j]), std::abs(later),
            std::norm(offsets[i] - offsets[j] - place.velocity / spacing * later),
            as_real(cells_[i].from == cells_[j].from);
      }
    }
    cells_.pop_back();
  }

  Regressors regressors(const Matrix& padded) const {
    Regressors list;
    for (const Term& cell : cells_) list.push_back({padded.col(cell.from).data(), cell.lag});
    return list;
  }

  // They sum to 1, and are followed by -1 for the place. `variance` receives the kriging variance.
  Vector contrast(const Parameters& logs, double* variance = nullptr) const {
    const Parameters p = logs.exp();
    const Eigen::ArrayXd packed =
        ((-apart_.col(0) / p[0] - apart_.col(1) / p[1]).exp() +
         p[6] * (-(apart_.col(2) / (p[2] * p[2]) + (apart_.col(1) / p[3]).square()).sqrt()).exp()) /
            (1 + p[6]) +
        apart_.col(3) * (p[4] + p[5] * (apart_.col(1) == 0).cast<double>());
    const Index size = count(cells_);
    Matrix covariance(size + 1, size + 1);
    for (Index j = 0, row = 0; j <= size; row += size + 1 - j++)
      covariance.row(j).tail(size + 1 - j) = covariance.col(j).tail(size + 1 - j) =
          packed.segment(row, size + 1 - j);
    Matrix right(size, 2);
    right << covariance.col(size).head(size), Vector::Ones(size);
    const Matrix solved = solve_regression(covariance.topLeftCorner(size, size), right);
    Vector weights(size + 1);
    weights << solved.col(0) + solved.col(1) * (1 - solved.col(0).sum()) / solved.col(1).sum(), -1;
    if (variance != nullptr)
      *variance = std::max(weights.dot(covariance.lazyProduct(weights)), 1e-12);
    return weights;
  }

 private:
  Equation cells_;
  // For each pair of cells: |h|, |s|, |h - v s|^2, and 1 if they are of one site.
  Eigen::Array<double, Eigen::Dynamic, 4> apart_;
};

// A fit's fills know the site that is left out, and would flatter the sites near it. These follow
// only the whole network's level, and the site's own distance from that at the gap's ends.
Matrix plainly_filled(const MatrixView& y) {
  Matrix filled = y;
  if (!y.hasNaN()) return filled;
  const SiteSummary sites = summarise_sites(y, {});
  filled = (y.rowwise() - sites.centre.transpose()) *
           sites.scale.cwiseMax(1e-300).cwiseInverse().asDiagonal();
  const CommonLevel common(filled, sequence(y.cols()));
  for (Index site = 0; site < y.cols(); ++site)
    filled.col(site) =
        sites.centre[site] + sites.scale[site] * common.fill(filled.col(site), site).array();
  return filled;
}

// A compass search, from the likelier of a standing and a moving field. A weak prior about that
// start keeps a few sites from deciding everything.
Parameters best_parameters(const std::vector<Stencil>& stencils, const std::vector<Matrix>& grams,
                           const Workers& workers) {
  const auto misfit = [&](const Parameters& logs) {
    workers.poll();
    double squares = 1e-300;
    for (Index i = 0; i < count(stencils); ++i) {
      const Vector contrast = stencils[i].contrast(logs);
      squares += std::max(contrast.dot(grams[i].lazyProduct(contrast)), 0.0);
    }
    return std::log(squares);
  };
  const Parameters standing = Parameters(tuning::kStandingField.data()).log();
  const Parameters moving = Parameters(tuning::kMovingField.data()).log();
  const Parameters start = misfit(moving) < misfit(standing) ? moving : standing;
  const auto objective = [&](const Parameters& logs) {
    return misfit(logs) +
           (logs - start).square().sum() / (tuning::kKrigingSpread * as_real(stencils.size()));
  };
  Parameters best = start;
  double least = objective(best);
  for (double step = 1.5; step > kFinestStep; step /= 2) {
    for (Index j = 0; j < best.size(); ++j) {
      for (const double move : {step, -step}) {
        const double before = least;
        for (Parameters trial = best;;) {
          trial[j] += move;
          const double value = objective(trial);
          if (!(value < least - 1e-4)) break;
          least = value, best = trial;
        }
        if (least < before) break;
      }
    }
  }
  return best;
}

}  // namespace

Kriged krige_places(const MatrixView& y, const MatrixView& filled,
                    const std::vector<Place>& left_out, const std::vector<Place>& wanted,
                    const Workers& workers) {
  // The weights sum to 1, so a common level can be taken out, which keeps the products precise.
  const double level = filled.mean();
  Matrix padded = with_margins(plainly_filled(y), kMargin).array() - level;
  const Range rows{kMargin, kMargin + y.rows()};
  double spacing = 1e-300;
  for (const Place& place : left_out)
    spacing += std::abs(place.offsets[std::min<Index>(2, count(place.sites) - 1)]) /
               as_real(left_out.size());

  std::vector<Stencil> stencils;
  for (const Place& place : left_out) stencils.emplace_back(place, spacing);
  std::vector<Matrix> grams(left_out.size());
  const auto regressors_of = [&](Index i) {
    Regressors list = stencils[i].regressors(padded);
    list.push_back({padded.col(left_out[i].own).data(), 0});
    return list;
  };
  const auto seen = [&](Index i) { return Vector(presence(y.col(left_out[i].own))); };
  workers.for_each(count(grams), [&](Index i) {
    grams[i] = weighted_products(regressors_of(i), regressors_of(i), rows, seen(i));
  });
  const Parameters logs = best_parameters(stencils, grams, workers);

  // The left-out sites' squared errors over their kriging variances, and their number, in each row.
  Matrix sums = Matrix::Zero(y.rows(), 2);
  for (Index i = 0; i < count(stencils); ++i) {
    double variance = 0;
    Vector errors = Vector::Zero(y.rows());
    add_fitted(regressors_of(i), stencils[i].contrast(logs, &variance), rows, errors);
    sums.col(0) += errors.cwiseAbs2().cwiseProduct(seen(i)) / variance;
    sums.col(1) += seen(i);
  }
  const double scale = sums.col(0).sum() / sums.col(1).sum() + 1e-300;
  Kriged kriged{Matrix::Constant(y.rows(), count(wanted), level), Vector(count(wanted)),
                ((sums.col(0).array() / scale + tuning::kPriorSites) /
                 (sums.col(1).array() + tuning::kPriorSites))
                    .sqrt()};
  if (y.hasNaN()) padded = with_margins(filled, kMargin).array() - level;
  workers.for_each(count(wanted), [&](Index i) {
    const Stencil stencil(wanted[i], spacing);
    double variance = 0;
    const Vector contrast = stencil.contrast(logs, &variance);
    add_fitted(stencil.regressors(padded), contrast.head(contrast.size() - 1), rows,
               kriged.values.col(i));
    kriged.errors[i] = std::sqrt(scale * variance);
  });
  return kriged;
}

}  // namespace msgm
