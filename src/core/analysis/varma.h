#ifndef MSGM_CORE_ANALYSIS_VARMA_H
#define MSGM_CORE_ANALYSIS_VARMA_H

#include "core/base/parallel.h"
#include "core/model/model.h"

namespace msgm {

// The matrices of lags 0, 1, ...
using Polynomial = std::vector<Matrix>;

// Theorem 1: ar(L) y = ma(L) e, where L is the lag operator, ar[0] = ma[0] = I, and
// e is the one-step forecast error, of covariance `noise`.
//
// Write the model as A(L) x = u and B(L) y = Z x + v, and let Z+ Z = I. Then
// C(L) = I + Z (A(L) - I) Z+ has C(L) Z = Z A(L), so C(L) B(L) y = Z u + C(L) v, whose
// noise is a moving average of order P. Its coefficients are C(L) times the response of B(L) y to
// e, which the steady filter gives. A driver has no loadings to be recovered from, so both sides
// are also multiplied by its own autoregression, which raises both orders by that one's.
struct Varma {
  Polynomial ar;
  Polynomial ma;
  Matrix noise;
};

// The last `drivers` zones depend on their own past only. The others' loadings have full rank.
Varma to_varma(const Model& model, Index drivers, const Workers& workers);

}  // namespace msgm

#endif
