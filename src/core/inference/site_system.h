#ifndef MSGM_CORE_INFERENCE_SITE_SYSTEM_H
#define MSGM_CORE_INFERENCE_SITE_SYSTEM_H

#include "core/model/model.h"

namespace msgm {

// The site equation of one row, scaled so that its noise is white:
//   e[t] = whiten(y[t] - local(y)[t]) - loadings() x[t].
class SiteSystem {
 public:
  enum class Row { first, opening, regular };
  SiteSystem(const Model& model, Row row);

  // whiten(y - local(y)) over `rows`.
  Matrix residuals(const MatrixView& y, Range rows) const;
  const Matrix& loadings() const { return loadings_; }
  double log_variance() const { return log_variance_; }

  // How y[t - lag, site] enters e[t]: a term for each site reached, named by `from`.
  // index_effects() must have run.
  const Equation& effect(Index site, Index lag) const { return effects_[site * lags_ + lag]; }
  void index_effects();

 private:
  void whiten(MatrixSpan values) const;

  LagGraph local_;
  LagGraph same_time_;
  Vector scale_;
  Matrix loadings_;
  double log_variance_;
  Index lags_;
  LagGraph effects_;
};

}  // namespace msgm

#endif
