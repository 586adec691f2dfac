#ifndef MSGM_CORE_EM_SIGNALS_H
#define MSGM_CORE_EM_SIGNALS_H

#include "core/em/record.h"

namespace msgm {

// The x-step's result over a whole record.
struct Signals {
  Matrix zones;
  std::vector<Matrix> past;  // for each segment, the `max_lag` rows before it
  Matrix covariance;         // see steady_covariance(); zero for least squares
  double squares = 0;
  double log_determinant = 0;

  Signals() = default;
  Signals(Matrix values, Index segments, Index max_lag);

  Eigen::Map<const Matrix> covariance_at(Index lag) const {
    return {covariance.col(lag).data(), zones.cols(), zones.cols()};
  }
  void rescale(const Vector& factors);
};

// Smooths the record with its gaps filled. The covariance allows for the gaps on average.
// `drive` is the known part of the zone equation.
Signals smooth_record(const Model& model, const Record& record, const MatrixView& drive,
                      Index max_lag, bool posterior, const Workers& workers);

}  // namespace msgm

#endif
