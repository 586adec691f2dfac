#include "core/analysis/pair_delays.h"

#include <algorithm>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/lagged_products.h"

namespace msgm {

PairDelays pair_delays(const MatrixView& y, const std::vector<Indices>& others,
                       const Workers& workers) {
  const Index reach = std::clamp<Index>(y.rows() / tuning::kRowsPerLag, 1, tuning::kLongestMemory);
  Matrix innovations = Matrix::Zero(y.rows() + 2 * reach, y.cols());
  workers.for_each(y.cols(), [&](Index site) {
    innovations.col(site).segment(reach, y.rows()) =
        FirstOrder(y.col(site)).innovations(y.col(site), kInfinity).normalized();
  });
  const Matrix zeros = Matrix::Zero(y.cols(), count(others[0]));
  PairDelays found{zeros, zeros};
  workers.for_each(y.cols(), [&](Index site) {
    Regressors own;
    Regressors rest;
    append_lags(own, innovations, {site}, {-reach, reach + 1});
    append_lags(rest, innovations, others[site], {0, 1});
    const Matrix correlations = sum_products(own, rest, {{reach, reach + y.rows()}});
    for (Index j = 0; j < correlations.cols(); ++j) {
      Index peak = 0;
      const double top = correlations.col(j).maxCoeff(&peak);
      if (peak == 0 || peak == 2 * reach || top <= 0) continue;
      const double before = correlations(peak - 1, j);
      const double after = correlations(peak + 1, j);
      found.lag(site, j) =
          as_real(peak - reach) + (after - before) / (2 * (2 * top - before - after));
      found.correlation(site, j) = top;
    }
  });
  return found;
}

}  // namespace msgm
