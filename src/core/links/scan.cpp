#include "core/links/scan.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/links/significance.h"
#include "core/series/lagged_products.h"

namespace msgm {

namespace {

constexpr double kTriangleDeviation = 0.408248290463863;  // 1 / sqrt(6), at a half width of 1

}  // namespace

Pyramid::Pyramid(const MatrixView& series, Index longest_lag) {
  levels_.emplace_back(Matrix::Zero(kLags + series.rows(), series.cols()))
      .bottomRows(series.rows()) = series;
  for (Index block = 2; 2 * block <= longest_lag; block *= 2) {
    const Matrix& fine = levels_.back();
    Matrix coarse = Matrix::Zero(kLags + (fine.rows() - kLags) / 2, fine.cols());
    for (Index j = 0; j < fine.cols(); ++j) {
      for (Index t = kLags; t < coarse.rows(); ++t)
        coarse(t, j) = fine(2 * t - kLags, j) + fine(2 * t - kLags + 1, j);
    }
    levels_.push_back(std::move(coarse));
  }
  for (const Matrix& level : levels_) norms_.emplace_back(level.colwise().norm().array() + 1e-100);
}

Index Pyramid::level_of(const Shape& shape) const {
  return std::clamp<Index>(std::lround(std::log2(2 * shape.width)), 0, levels() - 1);
}

std::vector<Peaks> scan(const Pyramid& nodes, const Indices& senders, const Pyramid& residuals,
                        Range lags) {
  std::vector<Peaks> peaks(senders.size());
  for (Index level = 0, block = 1; level < nodes.levels(); ++level, block *= 2) {
    const Index steps = std::min(Pyramid::kLags, (lags.end - 1) / block + 1);
    Regressors past;
    Regressors now;
    append_lags(past, nodes.level(level), senders, {0, steps});
    append_lags(now, residuals.level(level), sequence(residuals.level(level).cols()), {0, 1});
    Matrix z =
        (std::sqrt(as_real(nodes.rows(level).size())) * residuals.norms(level).cwiseInverse())
            .asDiagonal() *
        sum_products(past, now, {nodes.rows(level)}).transpose();
    for (Index s = 0; s < count(senders); ++s) {
      auto own = z.middleCols(s * steps, steps);
      own /= nodes.norms(level)[senders[s]];
      double dip = kInfinity;
      for (Index step = 0; step < steps; dip = std::min(dip, own(0, step++))) {
        const double signal = own(0, step);
        // A triangle at one block would reach lag 0.
        if (step < (level == 0 ? lags.begin : 2) ||
            (signal < tuning::kLeastSignal && peaks[s].any.log_p < kInfinity))
          continue;
        const Shape shape{as_real(step * block), kTriangleDeviation * as_real(block)};
        const Peak peak{shape, hump_log_p(own.col(step), shape)};
        if (peak.log_p < peaks[s].any.log_p) peaks[s].any = peak;
        if (peak.log_p < peaks[s].delayed.log_p &&
            dip < (shape.centre >= tuning::kClearDelay ? 1 : tuning::kDeadTime) * signal)
          peaks[s].delayed = peak;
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
