#ifndef MSGM_CORE_RESPONSES_GAMMA_KERNEL_H
#define MSGM_CORE_RESPONSES_GAMMA_KERNEL_H

#include "core/base/types.h"

namespace msgm {

// The weight at lag `dead` + l follows the gamma density of this mean and shape at l + 1/2. A shape
// of 1 is one linear reservoir, and a greater one a cascade of them.
struct Gamma {
  double mean = 1;
  double shape = 1;
  Index dead = 0;  // the dead time, before which nothing arrives
};

// A series summed twice, after as many rows of zeros as it has. Convolving it with a piecewise
// linear kernel then takes one term for each knot, however long the kernel is.
struct DoubleSums {
  DoubleSums(const VectorView& series, double centre);

  Index rows() const { return values.size() / 2; }
  const double* first_row() const { return values.data() + rows(); }

  Vector values;
};

// A Gamma's weights, which sum to 1. They are linear between knots that widen with the lag.
class GammaKernel {
 public:
  // The weights, and their derivatives by log mean and by log shape.
  static constexpr Index kTerms = 3;

  explicit GammaKernel(const Gamma& gamma);

  Index length() const { return knots_.back(); }
  Matrix weights() const;  // lag x term
  // Writes so many terms as `out` has columns, over `rows` of the series.
  void convolve(const DoubleSums& sums, Range rows, MatrixSpan out) const;

  // The weights' second differences, and the lags below `rows` at which they are not 0.
  Indices bent_lags(Index rows) const;
  const Matrix& bends() const { return bends_; }

 private:
  Indices knots_;  // the weights are 0 at the first and the last
  Matrix heights_;
  Matrix bends_;
};

}  // namespace msgm

#endif
