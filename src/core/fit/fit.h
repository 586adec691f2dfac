#ifndef MSGM_CORE_FIT_FIT_H
#define MSGM_CORE_FIT_FIT_H

#include "core/fit/train.h"

namespace msgm {

struct Fit {
  Plan plan;
  Structure structure;
  Trained trained;
};

// Each stage is a function of those before it: plan(), discover() and train(). In the paper's
// estimator the training itself selects the links.
Fit fit_model(const Panel& panel, const Options& options, const Session& session);

}  // namespace msgm

#endif
