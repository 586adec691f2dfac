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
// A shared driver is a zone without loadings. A VAR is a model without zones.
//
// Each segment starts from one proper prior. The zone signals before it are independent N(0, 1).
// In its first `local_lags` rows, which lack a full past, each site is an AR(1) series of unit
// variance with its own `persistence`.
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
};

// forcing(w) for every row of `inputs`, a column per zone.
Matrix input_drive(const Model& model, const MatrixView& inputs);

// The zone equation solved for its same-time links, on a state that holds each zone's latest
// values, zone by zone, newest first, as far back as some link reaches:
//   x[t] = transition' state[t - 1] + mixing (forcing + u)[t].
struct ZoneSystem {
  explicit ZoneSystem(const Model& model);

  Index size() const { return transition.rows(); }
  Index depth(Index zone) const;
  // Moves the state one row on, with `newest` as the zones' new values.
  void push(const double* newest, double* state) const;

  Indices heads;  // where each zone's newest value is
  Matrix transition;
  LagGraph sources;  // the nonzeros of each column of `transition`
  Matrix mixing;
  Matrix noise;  // the covariance of mixing u
};

}  // namespace msgm

#endif
