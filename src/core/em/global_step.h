#ifndef MSGM_CORE_EM_GLOBAL_STEP_H
#define MSGM_CORE_EM_GLOBAL_STEP_H

#include "core/em/zone_moments.h"
#include "core/prox/kernel_prox.h"

namespace msgm {

// The A step: every kernel into every latent node, and the nodes' noise.
struct GlobalStep {
  enum class Noise : std::uint8_t { fixed, independent, correlated };
  Nodes nodes;
  Bounds bounds;  // on the sum of each kernel between zones
  Noise noise = Noise::independent;

  // Returns the penalty.
  double run(const ZoneMoments& moments, Links& links, Model& model, const Workers& workers) const;
};

// The links into one node, and where their lags lie in the moments.
struct Inflow {
  Inflow(const ZoneMoments& moments, const Links& links, Index node);

  Indices links;
  Indices places;
  Vector weights;
};

Matrix penalty_of(const Link& link);

}  // namespace msgm

#endif
