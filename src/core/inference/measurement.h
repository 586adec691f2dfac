#ifndef MSGM_CORE_INFERENCE_MEASUREMENT_H
#define MSGM_CORE_INFERENCE_MEASUREMENT_H

#include "core/base/operator.h"
#include "core/inference/problem.h"

namespace msgm {

// What one row's equations say of its unknowns, as far as that depends only on where the gaps are.
//
// The filter's state is the earlier unknowns that some lag still reaches. They enter the row
// through a few sums, the channels. The row's own unknowns, the fresh ones, are eliminated by a
// Schur complement, and what is left on the channels is reduced to its rank.
struct Measurement {
  // `gaps` are the series that the row lacks.
  Measurement(const System& system, Index row, const Cells& state, const Indices& gaps);

  Index fresh() const { return slope.matrix().rows(); }
  Index rank() const { return observe.cols(); }

  Index places;       // in the state before the row
  Ranges kept;        // those that outlive it
  Cells next;         // those, and then the fresh unknowns
  LagGraph channels;  // over the places of the state
  LagGraph effects;   // of each channel, and then each fresh unknown, on the residuals
  // With b = -effects' (noise precision) (known residuals), reduce' b = (z, f), where
  //   z = observe' channels + white noise,   fresh = factor (f + white noise) + slope channels.
  Operator reduce;
  Matrix observe;
  Operator factor;
  Operator slope;
  double log_determinant = 0;
};

// 2 sum log diag(factor)
double log_determinant_of(const Matrix& factor);

}  // namespace msgm

#endif
