#ifndef MSGM_CORE_FIT_INITIAL_H
#define MSGM_CORE_FIT_INITIAL_H

#include "core/fit/settings.h"

namespace msgm {

// A first model without links, and its zone signals: each zone's mean of what its sites' own lags
// leave. Those lags are fitted beside the zone's mean, so that its memory stays in its signal.
struct Initial {
  Initial(const Record& record, const Indices& labels, Index zones, Index local_lags,
          const Workers& workers);

  Model model;
  Matrix signals;
  Matrix informed;  // row x zone: 1 where some site of the zone has a usable row
};

}  // namespace msgm

#endif
