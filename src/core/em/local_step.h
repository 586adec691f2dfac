#ifndef MSGM_CORE_EM_LOCAL_STEP_H
#define MSGM_CORE_EM_LOCAL_STEP_H

#include <optional>

#include "core/em/signals.h"

namespace msgm {

// The B step: each site's lags on itself and on its neighbours, with a group penalty over each
// neighbour's lags. A group's norm is that of what it adds to the site's own lags.
class LocalStep {
 public:
  LocalStep(const Record& record, const std::vector<Indices>& neighbours);

  // Regresses y - loadings * `zones` on the lags. With `own_scale`, a site's squares count in
  // units of its residual variance. Returns the penalty.
  double run(const MatrixView& zones, double lambda, bool own_scale, Model& model,
             const Workers& workers);

 private:
  Matrix site_gram(Index site, const Model& model, const MatrixView& zones,
                   const Matrix& with_zones, const Matrix& among_zones) const;

  const Record& record_;
  std::vector<Indices> cliques_;  // a site, then its neighbours
  std::optional<LaggedProducts> products_;
};

}  // namespace msgm

#endif
