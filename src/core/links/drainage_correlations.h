#ifndef MSGM_CORE_LINKS_DRAINAGE_CORRELATIONS_H
#define MSGM_CORE_LINKS_DRAINAGE_CORRELATIONS_H

#include "core/base/parallel.h"
#include "core/base/types.h"

namespace msgm::drainage {

// The share of a variance that is never taken as explained. Correlations measured over different
// periods disagree slightly, and a near-perfect fit would turn that into evidence.
constexpr double kNoiseFloor = 0.05;

// A regressor: the sum of a zone's rises over a run of lags, over the root of their number.
struct Window {
  Index zone = 0;
  Range lags;
};

// The lagged correlations of the zones' rises: x[t] - phi x[t-1], compressed by asinh so that
// floods do not decide them. Each pair is measured over the steps that both zones observed.
class Correlations {
 public:
  Correlations(const MatrixView& signals, const Workers& workers);

  // Measures the lags up to `last`. Those beyond count as uncorrelated.
  void extend(Index last, const Workers& workers);

  Index zones() const { return rises_.cols(); }

  // Between `from` at time t - lag and `to` at time t.
  double operator()(Index from, Index to, Index lag) const {
    if (std::abs(lag) >= count(by_lag_)) return 0;
    return lag < 0 ? by_lag_[-lag](to, from) : by_lag_[lag](from, to);
  }

  // The covariance of two windows, and that of several with the noise floor on its diagonal.
  double between(const Window& a, const Window& b) const;
  Matrix among(const std::vector<Window>& windows) const;

  // The number of steps behind a pair's correlations.
  double steps(Index a, Index b) const { return steps_(a, b); }

 private:
  Matrix shared_steps(Index lag) const;

  Matrix rises_;     // 0 in a gap
  Matrix observed_;  // 1 or 0; empty if there is no gap
  Matrix steps_;
  Matrix scale_;  // the product of a pair's standard deviations over their shared steps
  std::vector<Matrix> by_lag_;
};

}  // namespace msgm::drainage

#endif
