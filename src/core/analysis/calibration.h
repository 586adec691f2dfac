#ifndef MSGM_CORE_ANALYSIS_CALIBRATION_H
#define MSGM_CORE_ANALYSIS_CALIBRATION_H

#include "core/inference/forecast.h"

namespace msgm {

// Learns from recent rolling forecasts how far intervals must reach, in Gaussian standard errors.
//
// A site's volatility at an origin is the size of its latest one-step errors against the model's.
// A score is a forecast's error over its standard error and the volatility at its origin. The
// reach at each step is a quantile of all sites' scores, times the present volatility.
class Calibration {
 public:
  // `errors` is step x site: the standard errors away from gaps. `trust` weights the scores whose
  // outcome lies in each row of `y`.
  Calibration(const MatrixView& y, Range origins, Matrix errors, Vector trust);

  void add(Range origins, Index step, const Matrix& forecasts);  // a ForecastSink

  // Step x site, from the last origin. With few scores the quantile is near `gaussian`.
  Matrix reach(double level, double gaussian) const;

 private:
  struct Score {
    float size;
    float weight;
  };

  void track_volatility(Range origins, const Matrix& forecasts);
  double volatility(Index run, Index site, Index step) const;
  double quantile(Index step, double level, double gaussian) const;

  MatrixView y_;
  Matrix errors_;
  Vector trust_;
  Index stride_;
  // Discounted sums of one-step errors and of their number: a row for each origin of the latest
  // batch, and one for the origin after it.
  Matrix sizes_;
  Matrix counts_;
  std::vector<std::vector<Score>> scores_;
  Indices scored_origins_;
};

}  // namespace msgm

#endif
