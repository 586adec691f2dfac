#ifndef MSGM_CORE_MODEL_MODEL_H
#define MSGM_CORE_MODEL_MODEL_H

#include "core/series/lag_graph.h"

namespace msgm {

// The model, for standardised sites y, zone signals x and known inputs w:
//
//   x[t] = global(x)[t] + forcing(w)[t] + u[t]      u ~ N(0, zone_noise)
//   y[t] = local(y)[t] + loadings x[t] + v[t]       v[t] = same_time(v)[t] + e[t]
//                                                   e ~ N(0, diag(site_noise))
//
// A fit has no forcing, as its inputs act through responses/; those of formats 1 and 2 have.
// A shared driver is a zone without loadings. A VAR is a model without zones.
//
// Each segment starts from one proper prior. The zone signals before it are independent N(0, 1).
// In its first `local_lags` rows, which lack a full past, each site is an AR(1) series of unit
// variance with its own `persistence`.
//
// In a model whose zones are observed, each site is the signal of one zone: it has a loading of 1,
// no local terms and no noise. The first row is then N(0, 1), and a lag that reaches before it
// reads that row's value, or 0 for a gap.
struct Model {
  LagGraph global;   // lag 0 is acyclic
  LagGraph forcing;  // from inputs, which are 0 before the record
  Matrix zone_noise;
  LagGraph local;      // lags 1, ..., local_lags
  LagGraph same_time;  // from sites of lower index
  Matrix loadings;
  Vector site_noise;
  Vector persistence;
  Index local_lags = 0;

  Index zones() const { return count(global); }
  Index sites() const { return count(local); }
  bool zones_are_observed() const { return zones() == sites() && site_noise.isZero(0); }
};

// forcing(w) for every row of `inputs`, a column per zone.
Matrix input_drive(const Model& model, const MatrixView& inputs);

// Correlated noise as a chain of regressions, each on the series of lower index.
struct NoiseChain {
  explicit NoiseChain(const MatrixView& covariance);

  LagGraph same_time;
  Vector variances;  // that the regressions leave
};

}  // namespace msgm

#endif
