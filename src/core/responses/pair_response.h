#ifndef MSGM_CORE_RESPONSES_PAIR_RESPONSE_H
#define MSGM_CORE_RESPONSES_PAIR_RESPONSE_H

#include "core/responses/response.h"

namespace msgm {

// What one more unit of one input, for one step, does to one site. Through a soil store, that is
// its average over the record.
struct PairResponse {
  PairResponse(const SiteResponse& response, const MatrixView& inputs, Index input);

  // The standard error of the sum of `weights` times the pulse's response, by the delta method.
  double error_of(const Vector& weights) const;
  // Of the response to a step, at each lag.
  Vector step_errors() const;

  Vector pulse;   // at each lag
  Matrix slopes;  // its derivatives by the site's parameters
  Matrix covariance;
};

}  // namespace msgm

#endif
