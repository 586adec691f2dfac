#ifndef MSGM_CORE_LINKS_TRAVEL_TIME_H
#define MSGM_CORE_LINKS_TRAVEL_TIME_H

#include "core/em/global_step.h"

namespace msgm {

struct Travel {
  double time = 0;
  double error = 0;   // its standard error
  double delay = 0;   // the mean lag of the kernel alone
  double spread = 0;  // and its standard deviation
};

// The mean lag of the receiving zone's sites behind the sending zone's sites, or behind the input,
// by this link alone. It is the first moment of the main lobe of that impulse response, which
// passes through the sender's local lags, the kernel, and the receiver's own and local lags. The
// model's local graph must be diagonal.
Travel travel_time(const Model& model, const Links& links, Index link, const ZoneMoments& moments);

}  // namespace msgm

#endif
