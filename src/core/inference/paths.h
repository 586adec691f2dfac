#ifndef MSGM_CORE_INFERENCE_PATHS_H
#define MSGM_CORE_INFERENCE_PATHS_H

#include "core/model/model.h"

namespace msgm {

// Many runs of the model, moved on together. Every matrix has a row for each run.
class Paths {
 public:
  // All runs start at rest.
  Paths(const Model& model, const ZoneSystem& zones, Index runs);

  Matrix& zone_state() { return zone_state_; }  // the ZoneSystem's
  Matrix zones() const;
  Matrix& sites(Index lag = 0) { return sites_[lag]; }  // lag < depth()
  Index depth() const { return count(sites_); }

  // One step under forcing + u and v, either of which may be empty for none.
  void advance(const MatrixView& zone_shocks, const MatrixView& site_shocks);

 private:
  const Model& model_;
  const ZoneSystem& system_;
  Matrix zone_state_;
  std::vector<Matrix> sites_;
  Matrix next_;
};

// The site noise v from white noise of unit variance, a row for each run.
Matrix colour_site_noise(const Model& model, Matrix white);

}  // namespace msgm

#endif
