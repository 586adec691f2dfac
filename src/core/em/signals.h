#ifndef MSGM_CORE_EM_SIGNALS_H
#define MSGM_CORE_EM_SIGNALS_H

#include "core/em/record.h"
#include "core/model/model.h"

namespace msgm {

// The zones' and drivers' signals over a whole record.
struct Signals {
  // Taken as exact, and as `lead` copies of their first row before each segment.
  Signals(Matrix values, const Ranges& segments, Index lead);

  // Of two sums of signals, far from the ends of a segment.
  double covariance(const Equation& a, const Equation& b) const;
  Eigen::Map<const Matrix> covariance_at(Index lag) const {
    return {covariances.col(lag).data(), means.cols(), means.cols()};
  }

  Matrix means;
  std::vector<Matrix> past;  // for each segment, the `lead` rows before it
  Matrix covariances;        // see steady_covariance(); no columns if the signals are exact
  // -2 log likelihood of the completed record, as in Filter.
  double squares = 0;
  double log_determinant = 0;
};

// The E-step's first part: writes into each gap a draw from its distribution given the data, or
// without `draws` its mean. The draws' noise is the same each time, so that the loop can settle.
// Returns about 2 log density of the draws, less a constant, which takes the completed record's
// -2 log likelihood to that of the data.
double complete_record(const Model& model, const Panel& panel, const Signals& last, bool draws,
                       Record& record, const Workers& workers);

// Its second part, and the paper's x-step: smooths the completed record. `lead` is at least the
// longest lag of any kernel. With `covariances`, the filter's is steady once it moves by less than
// the `tolerance`.
Signals smooth_record(const Model& model, const Panel& panel, const Record& record, Index lead,
                      bool covariances, double tolerance, const Workers& workers);

}  // namespace msgm

#endif
