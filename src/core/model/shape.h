#ifndef MSGM_CORE_MODEL_SHAPE_H
#define MSGM_CORE_MODEL_SHAPE_H

#include "core/series/lag_graph.h"

namespace msgm {

// A Gaussian over lags: the paper's mu, and 1 / sqrt(gamma).
struct Shape {
  double centre = 0;
  double width = 1;

  Vector over(Range lags) const;  // of length 1
  // The part of `lags` in which a kernel of about this shape has its weight.
  Range support(Range lags) const;
  // The distance between the knots of a piecewise linear kernel that can follow it.
  Index spacing() const { return std::max<Index>(static_cast<Index>(width), 1); }
};

// The terms that weigh consecutive lags of one series by `kernel`, from lag `first`.
Equation kernel_terms(Index from, Index first, const VectorView& kernel);

}  // namespace msgm

#endif
