#ifndef MSGM_CORE_TRANSPORT_TRACER_H
#define MSGM_CORE_TRANSPORT_TRACER_H

#include "core/base/parallel.h"
#include "core/base/types.h"
#include "core/transport/flow.h"

namespace msgm::transport {

struct Aquifer {
  Matrix volume;      // of the water in each cell; zero where it is closed
  Matrix dispersion;  // cells squared a step; positive in open cells
  Flow flow;
  Indices source;  // the source that loads each open cell, or -1
};

struct TracerRun {
  Matrix concentration;  // at the end of each step (rows) in each observed cell (columns)
  double drained = 0;    // the mass that has left
  double stored = 0;     // the mass still in the aquifer
};

// Convection and diffusion from a clean aquifer. Row t of `loads` is the mass that each source
// releases, evenly over step t and over its water.
//
// Finite volumes with explicit sub-steps: mass moves only across faces, so it is conserved.
// Convection is Lax-Wendroff with the monotonised central limiter, which keeps concentrations
// non-negative and is second order away from peaks.
TracerRun run_tracer(const Aquifer& aquifer, const MatrixView& loads, const Indices& observed,
                     const Workers& workers);

}  // namespace msgm::transport

#endif
