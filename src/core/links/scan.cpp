#include "core/links/scan.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/gaps.h"
#include "core/series/lagged_products.h"

namespace msgm {

namespace {

// log((length / sqrt(pi)) (level / 2)^((freedom - 1) / 2) exp(-level / 2) / Gamma(freedom / 2)),
// for a process whose direction turns through the angle `length`. Below its mode it is held there.
double log_crossings(double level, Index freedom, double length) {
  const double half = as_real(freedom) / 2;
  level = std::max(level, as_real(freedom - 1)) + 1e-100;
  return std::log(length / std::sqrt(M_PI) / std::tgamma(half)) +
         (half - 0.5) * std::log(level / 2) - level / 2;
}

}  // namespace

double hump_log_p(const VectorView& z, const Shape& shape) {
  // Delay d gets the density c / (c + d)^2. Whole lags bound the turning of the narrowest shapes.
  const double share = tuning::kUsualDelay / std::pow(tuning::kUsualDelay + shape.centre, 2);
  const double turning = std::min(M_SQRT1_2 / shape.width, M_PI / 2);
  const double length = tuning::kWidthsSearched * turning / share / 2;
  const double signal = std::max(z[0], 0.0);
  const double alone = log_crossings(signal * signal, 1, length);
  if (z.size() == 1) return alone;
  const double together =
      signal > tuning::kLeastSignal ? log_crossings(z.squaredNorm(), z.size(), length) : alone;
  return M_LN2 + std::min(alone, together);
}

Pyramid::Pyramid(Matrix series, Index longest_lag) {
  for (Index block = 1; block == 1 || 2 * block <= longest_lag; block *= 2) {
    if (block > 1) series = pair_sums(series);
    levels.emplace_back(Matrix::Zero(kLags + series.rows(), series.cols()))
        .bottomRows(series.rows()) =
        series * scales.emplace_back(inverse_norms(series)).asDiagonal();
  }
}

std::vector<Peak> scan(const Pyramid& senders, const Pyramid& residuals, Range lags) {
  std::vector<Peak> peaks(senders.levels[0].cols());
  for (Index level = 0, block = 1; level < count(senders.levels); ++level, block *= 2) {
    const Index steps = std::min(Pyramid::kLags, (lags.end - 1) / block + 1);
    const Matrix z = std::sqrt(as_real(senders.rows(level).size())) *
                     sum_products(lags_of(senders.levels[level], {0, steps}),
                                  lags_of(residuals.levels[level]), {senders.rows(level)})
                         .transpose();
    for (Index s = 0; s < count(peaks); ++s) {
      // A triangle at one block would reach lag 0. Its standard deviation is block / sqrt(6).
      for (Index step = level == 0 ? lags.begin : 2; step < steps; ++step) {
        const auto scores = z.col(s * steps + step);
        if (scores[0] < tuning::kLeastSignal && peaks[s].log_p < kInfinity) continue;
        const Shape shape{as_real(step * block), as_real(block) / std::sqrt(6.0)};
        const double log_p = hump_log_p(scores, shape);
        if (log_p < peaks[s].log_p) peaks[s] = {shape, log_p};
      }
    }
  }
  return peaks;
}

Peak refine(const MatrixView& scores, Range lags, Shape start) {
  const auto log_p = [&](const Shape& shape) {
    const Range support = shape.support(lags);
    return hump_log_p(
        cross(scores.middleRows(support.begin - lags.begin, support.size()), shape.over(support))
            .col(0),
        shape);
  };
  double least = log_p(start);
  for (double step = 1; step > 0.02;) {
    const auto [centre, width] = start;
    const double before = least;
    for (Shape shape : {Shape{centre - step * width, width}, Shape{centre + step * width, width},
                        Shape{centre, width / (1 + step)}, Shape{centre, width * (1 + step)}}) {
      shape.centre = std::clamp(shape.centre, as_real(lags.begin), as_real(lags.end - 1));
      shape.width =
          std::clamp(shape.width, tuning::kLeastWidth, 0.5 + tuning::kWidest * shape.centre);
      const double trial = log_p(shape);
      if (!(trial < least - 1e-6)) continue;
      least = trial;
      start = shape;
    }
    if (least == before) step /= 2;
  }
  return {start, least};
}

}  // namespace msgm
