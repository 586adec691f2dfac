#ifndef MSGM_CORE_SENSORS_EXPECTATION_H
#define MSGM_CORE_SENSORS_EXPECTATION_H

#include "core/base/parallel.h"
#include "core/series/lag_graph.h"

namespace msgm {

// What the other sites predict for each site: its regression on some of them, before, at and after
// the same time. Its own readings are no part of it, so a sensor that is wrong for long stays so.
class Expectation {
 public:
  // `z` is standardised, with NaN in gaps. The terms of `partners` give each site's predictors,
  // best first, and the lag at which each matches it best.
  Expectation(const MatrixView& z, LagGraph partners, const Workers& workers);

  const Equation& partners(Index site) const { return partners_[site]; }
  // Fitted on the rows where `trusted` is 1. `freedom` receives the share of them that this leaves.
  Vector of(Index site, const Vector& trusted, double* freedom = nullptr) const;
  // From now on the site predicts the others by these values.
  void replace(Index site, Index first, const VectorView& values);

 private:
  MatrixView z_;
  LagGraph partners_;
  Index margin_ = 1;
  Matrix padded_;  // without gaps
};

}  // namespace msgm

#endif
