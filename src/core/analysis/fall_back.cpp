#include "core/analysis/fall_back.h"

#include <algorithm>

#include "core/base/tuning.h"

namespace msgm {

namespace {

constexpr Index kEnoughValues = 100'000;
constexpr Index kLeastWindow = 50;

// From a forecast to its anchor, at this reading of the site.
double way_to(double reading, const Rolling& rolling, const MatrixView& shifts, Index run,
              Index site) {
  return reading + (shifts.size() > 0 ? shifts(run, site) : 0) - rolling.forecasts(run, site);
}

// As if each site were read at each origin.
Matrix shares_of(const Rolling& rolling, const MatrixView& shifts, const MatrixView& z,
                 const VectorView& changes) {
  const Index runs = rolling.forecasts.rows();
  const Index sites = rolling.y.cols();
  const Index window = review_window(sites, tuning::kFallBackRows);
  // The information and the score of the slope, in units of the site's squared errors.
  Matrix information(runs, sites);
  Matrix score(runs, sites);
  Eigen::Array4Xd terms(4, runs);
  for (Index site = 0; site < sites; ++site) {
    Eigen::Array4d sums = Eigen::Array4d::Zero();
    for (Index run = 0; run < runs; ++run) {
      const Index known = run - rolling.step;
      const double error = rolling.error(known, site);
      terms.col(run).setZero();
      if (!std::isnan(error)) {
        const double gap =
            way_to(rolling.y(rolling.first_origin + known - 1, site), rolling, shifts, known, site);
        terms.col(run) << gap * gap, gap * error, error * error + tuning::kLeastNoise, 1;
      }
      sums += terms.col(run);
      if (run >= window) sums -= terms.col(run - window);
      const double precision = sums[3] > 0 ? sums[3] / std::max(sums[2], tuning::kLeastNoise) : 0;
      information(run, site) = sums[0] * precision;
      score(run, site) = sums[1] * precision;
    }
  }
  const Vector all_information = information.rowwise().mean();
  const Vector all_score = score.rowwise().mean();
  // Overlapping forecasts tell less, and far ahead the model's own level is all that is known.
  const double overlap = std::sqrt(as_real(rolling.step));
  const double most = std::clamp(2 - 2 * as_real(rolling.step) / tuning::kReviewedSteps, 0.0, 1.0);
  for (Index site = 0; site < sites; ++site) {
    for (Index run = 0; run < runs; ++run) {
      const Index origin = rolling.first_origin + run;
      const double total = std::max(information(run, site) + all_information[run], 1e-100);
      const double pull = score(run, site) + all_score[run];
      double kept =
          pull <= 0 ? 1
                    : 1 - std::clamp(
                              (pull - tuning::kFallBackErrors * std::sqrt(overlap * total)) / total,
                              0.0, 1.0);
      const double change = origin < 2 ? 0 : std::abs(z(origin - 1, site) - z(origin - 2, site));
      if (change > tuning::kLargestShock * changes[site])
        kept *= tuning::kLargestShock * changes[site] / change;
      score(run, site) = most * (1 - kept);
    }
  }
  return score;
}

}  // namespace

Index review_window(Index sites, Index most) {
  return std::clamp(kEnoughValues / sites, kLeastWindow, most);
}

FallenBack fall_back(const Rolling& rolling, const MatrixView& shifts, const MatrixView& z,
                     const VectorView& changes) {
  FallenBack result{rolling.forecasts, shares_of(rolling, shifts, z, changes)};
  const Index first = rolling.first_origin;
  for (Index site = 0; site < rolling.y.cols(); ++site) {
    double reading = 0;
    Index age = kLeastWindow;
    for (Index origin = std::max<Index>(first - kLeastWindow, 0);
         origin < first + result.means.rows(); ++origin, ++age) {
      if (origin > 0 && !std::isnan(rolling.y(origin - 1, site)))
        reading = rolling.y(origin - 1, site), age = 0;
      if (origin < first) continue;
      double& share = result.shares(origin - first, site);
      share *= std::max(1 - as_real(age) / kLeastWindow, 0.0);
      if (share > 0)
        result.means(origin - first, site) +=
            share * way_to(reading, rolling, shifts, origin - first, site);
    }
  }
  return result;
}

}  // namespace msgm
