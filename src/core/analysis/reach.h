#ifndef MSGM_CORE_ANALYSIS_REACH_H
#define MSGM_CORE_ANALYSIS_REACH_H

#include "core/base/types.h"

namespace msgm {

// One link into a receiver. What leaves in row s arrives after
//   exp(design[s] . logs) - 1/2
// rows, never before what left earlier. It is then spread by a Gaussian of this `width`, and passes
// a reservoir with this `memory`.
struct Reach {
  Vector sender;  // NaN in gaps
  Matrix design;
  Vector logs;
  double width = 1;
  double memory = 0;
  // Written by the fit:
  double gain = 0;
  Matrix covariance{};  // of the gain, the logs, the log width and the memory
};

// What arrives from a `sender` without gaps, and its derivatives by the logs, the log width and the
// memory.
Matrix arriving_terms(const Reach& reach, const Vector& sender);

// For each origin, the change in what arrives over the next `step` rows, from what has left by
// then. An origin is a number of rows, after which the sender stays as it was.
Vector routed_changes(const Reach& reach, Range origins, Index step);

}  // namespace msgm

#endif
