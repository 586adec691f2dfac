#ifndef MSGM_CORE_EM_KERNEL_H
#define MSGM_CORE_EM_KERNEL_H

#include "core/model/model.h"
#include "core/model/shape.h"
#include "core/prox/kernel_prox.h"

namespace msgm {

// The lag weights from one node into another. The nodes are the zones, and then the drivers.
struct Kernel {
  Index from = 0;
  Index to = 0;
  Range lags;
  Matrix basis;   // lag x function; each sums to 1
  Bounds bounds;  // on the sum of the coefficients
  // The penalty is  sum(ridge coefficients^2) + lambda |D(shape) weights|.
  Vector ridge;
  Shape shape{};
  double lambda = 0;
  Vector coefficients = Vector::Zero(basis.cols());

  Vector weights() const { return basis.lazyProduct(coefficients); }
  Matrix shape_metric() const;  // |D weights|^2 = coefficients' shape_metric coefficients
  double penalty() const;
};
using Kernels = std::vector<Kernel>;

// A node's own past, or a driver's effect: one weight for each block of lags.
Kernel block_kernel(Index from, Index to, const Ranges& blocks, Bounds bounds = {});

// Piecewise linear over `lags`, with knots at the shape's spacing.
Kernel shaped_kernel(Index from, Index to, Range lags, const Shape& shape, Bounds bounds);

// The precision of the Gaussian prior on the weights of so many lags of a series' own past. Where
// the sampling cannot tell lags apart, it gives their weight to the first.
Vector own_lag_ridge(Index lags);

// Moves the shape to the mu and gamma that make the penalty least. That of an empty kernel is 0
// whatever they are, so its shape goes where the objective's downward `slope` in each lag is
// steepest.
void reshape(Kernel& kernel, const VectorView& slope);

// Rewrites the model's global graph.
void write_kernels(const Kernels& kernels, Model& model);

}  // namespace msgm

#endif
