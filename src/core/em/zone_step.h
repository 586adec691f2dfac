#ifndef MSGM_CORE_EM_ZONE_STEP_H
#define MSGM_CORE_EM_ZONE_STEP_H

#include "core/em/kernel.h"
#include "core/em/signals.h"

namespace msgm {

// Expected sums of products of the signals, each through some lag weights.
class NodeMoments {
 public:
  NodeMoments(const Signals& signals, const Panel& panel);

  // Over the rows where `weights`, if it is not empty, is 1.
  Matrix gram(const LagGraph& sums, const Vector& weights) const;
  double rows(const Vector& weights) const {
    return weights.size() > 0 ? weights.sum() : as_real(total_size(segments_));
  }

 private:
  const Signals& signals_;
  Ranges segments_;
  Index lead_;
  Matrix series_;  // each segment after its past
};

// A kernel's basis functions, as sums of lags.
LagGraph functions_of(const Kernel& kernel);

struct ZoneRules {
  // For each zone and driver, 1 in the rows that its equation is fitted on; empty for all rows.
  std::vector<Vector> rows;
  bool fixed_noise = false;
  // Whether every zone draws on all lags of all zones, with mu and gamma as parameters. One Gram
  // matrix then serves them all.
  bool complete = false;
};

// The A step: every kernel, and then the variances of the zones and drivers.
void update_zones(const NodeMoments& moments, const ZoneRules& rules, Kernels& kernels,
                  Model& model, const Workers& workers);

}  // namespace msgm

#endif
