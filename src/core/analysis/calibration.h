#ifndef MSGM_CORE_ANALYSIS_CALIBRATION_H
#define MSGM_CORE_ANALYSIS_CALIBRATION_H

#include "core/analysis/fall_back.h"

// Learns from recent rolling forecasts how far intervals must reach, in Gaussian standard errors.
//
// A site's volatility at an origin is the size of the latest one-step errors against the model's.
// A score is a forecast's error over its standard error and the volatility at its origin. The
// reach is a quantile of all sites' latest scores, times the present volatility.

namespace msgm {

// At each origin of the one-step forecasts, whose standard errors are `errors`.
struct Volatility {
  Volatility(const Rolling& one_step, const VectorView& errors);

  // The latest errors say less of a forecast that is further ahead.
  Matrix at_step(Index step) const;

  Matrix sudden;  // over the last few rows, at the site and at all sites
  Matrix settled;
};

// Origin x 2: the lower and the upper quantile for `level`, from the origin `first_wanted` on. Each
// score weighs as the `trust` of its outcome's row. With few of them, these are near -+ `gaussian`.
Matrix score_quantiles(const Rolling& rolling, const MatrixView& scales, const VectorView& trust,
                       Index first_wanted, double level, double gaussian);

}  // namespace msgm

#endif
