#ifndef MSGM_CORE_FIT_TRAIN_H
#define MSGM_CORE_FIT_TRAIN_H

#include "core/em/loop.h"
#include "core/fit/discover.h"

namespace msgm {

struct Trained {
  Finished finished;
  Kernels kernels;
  std::vector<double> objectives;
  Index first_stage = 0;  // of those, the number before the sites had neighbours
  bool converged = false;
};

// The model that forecasts, with the kept links and the drivers of `structure`.
//
// In the paper's estimator every pair of zones has a kernel over all lags instead, and the penalty
// selects among them. The sites first have only their own lags (Theorem 3), and then their
// neighbours too.
Trained train(const Panel& panel, const Plan& plan, const Structure& structure,
              const Session& session);

}  // namespace msgm

#endif
