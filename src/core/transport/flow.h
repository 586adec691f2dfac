#ifndef MSGM_CORE_TRANSPORT_FLOW_H
#define MSGM_CORE_TRANSPORT_FLOW_H

#include "core/base/types.h"

namespace msgm::transport {

// Volumes of water a step, for each cell.
struct Flow {
  Matrix head;
  Matrix east;     // through its east face
  Matrix north;    // through its north face
  Matrix drained;  // out of the aquifer
};

// Darcy flow: div(permeability grad head) + recharge = drain * head. Cells of zero permeability
// are closed, and each connected set of open cells must have a drain.
Flow steady_flow(const MatrixView& permeability, const MatrixView& recharge,
                 const MatrixView& drain);

}  // namespace msgm::transport

#endif
