#ifndef MSGM_CORE_RESPONSES_RESPONSE_H
#define MSGM_CORE_RESPONSES_RESPONSE_H

#include <optional>

#include "core/responses/gamma_kernel.h"
#include "core/responses/soil.h"

// How a site responds to known inputs, by all paths and in the user's units:
//
//   value[t] = sum over parts of gain (kernel * (input - its mean))[t] + start[t] + the rest.
//
// The inputs count as at their means before their first row. What they did then instead is the
// start, a sum of exponentials that decay over 1, 3, 9, ... rows.

namespace msgm {

struct Part {
  Index input = 0;
  Gamma gamma;
  double gain = 0;
  double p_value = 0;  // for no part of this input, given the other inputs
};
using Parts = std::vector<Part>;

struct SiteResponse {
  Parts parts;
  std::optional<Soil> soil;  // the parts of its rain then take its recharge instead
  Vector start;
  Matrix covariance;       // of each part's gain, log mean and log shape
  double persistence = 0;  // of the rest
};

// Without gaps.
struct Inputs {
  Inputs(const MatrixView& values, Vector centres);

  MatrixView values;
  Vector centres;
  std::vector<DoubleSums> sums;
};

// What the parts of one site read.
class Sources {
 public:
  Sources(const Inputs& inputs, const std::optional<Soil>& soil);

  const DoubleSums& of(Index input) const {
    return input == rain_ ? *recharge_ : inputs_->sums[input];
  }

 private:
  const Inputs* inputs_;
  Index rain_ = -1;
  std::optional<DoubleSums> recharge_;
};

// The first so many exponentials of a start, over `rows`.
Matrix start_terms(Index terms, Range rows);

// The rows after which an input, the soil's first state and the start are all forgotten.
double reach(const SiteResponse& response, const VectorView& centres);

// Over `rows` of the inputs: a column for each part, and then the start.
Matrix effects(const SiteResponse& response, const Inputs& inputs, Range rows);

// The variance that the parameters' errors give the sum of the effects in each of `rows`. The row
// before them was `observed` or not; if it was, its error is known, and fades as the rest does.
Vector effect_variances(const SiteResponse& response, const Inputs& inputs, Range rows,
                        bool observed);

}  // namespace msgm

#endif
