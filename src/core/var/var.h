#ifndef MSGM_CORE_VAR_VAR_H
#define MSGM_CORE_VAR_VAR_H

#include <optional>

#include "core/base/parallel.h"
#include "core/model/model.h"

namespace msgm {

struct VarSettings {
  Index lags = 1;
  std::optional<double> lambda;  // 0 for least squares, or none to choose it
  double tolerance = 0;          // as a share of a site's squares
  Workers workers;
};

struct VarFit {
  Model model;  // without zones
  Vector intercepts;
  double lambda = 0;
};

// The plain or group-sparse VAR of the standardised `y`, with no lag reaching out of a segment.
// Where a gap is a regressor, it holds its forecast from the rows before it.
VarFit fit_var(const MatrixView& y, const Ranges& segments, const VarSettings& settings);

}  // namespace msgm

#endif
