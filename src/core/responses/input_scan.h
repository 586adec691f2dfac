#ifndef MSGM_CORE_RESPONSES_INPUT_SCAN_H
#define MSGM_CORE_RESPONSES_INPUT_SCAN_H

#include "core/base/parallel.h"
#include "core/responses/site_regression.h"

namespace msgm {

// An input that may act on a site, with the sign that its gain must have, or 0.
struct Permit {
  Index input = 0;
  double sign = 0;
};
using Permits = std::vector<Permit>;

// Finds the part that would add most to a regression, among a bank of kernels on each input. The
// bank shares its knots, so one cross-correlation at those lags scores all of an input's kernels.
class InputScan {
 public:
  InputScan(const Inputs& inputs, Range rows, const Workers& workers);

  // Its gain is its standard score. None if no part has the sign that is permitted.
  std::optional<Part> best(const SiteRegression& regression, const Permits& permits) const;
  // The same for one input, among the bank's single reservoirs after each dead time.
  Part best_after_dead_time(const SiteRegression& regression, const Permit& permit) const;

 private:
  // Of the input's double sums at `lags` with the `pulls`.
  Vector correlations(Index input, const Indices& lags, const Vector& pulls) const;
  // Of the input through each kernel of the bank, whitened.
  Eigen::ArrayXd norms(Index input, const FirstOrder& noise) const;

  const Inputs& inputs_;
  Range rows_;
  std::vector<Gamma> bank_;
  Indices lags_;
  Matrix bends_;  // lag x kernel
  // Kernel x input: the sums of squares of the filtered input, and of its changes.
  Matrix levels_;
  Matrix changes_;
};

}  // namespace msgm

#endif
