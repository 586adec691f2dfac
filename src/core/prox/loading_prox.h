#ifndef MSGM_CORE_PROX_LOADING_PROX_H
#define MSGM_CORE_PROX_LOADING_PROX_H

#include "core/base/types.h"

namespace msgm {

// Appendix E.1: the z in the unit ball that minimises |z - point|^2 / 2 + sum_k weights_k |z_k|.
Vector loading_prox(const Vector& point, const Vector& weights);

// The z in the unit ball that minimises z' gram z / 2 - score' z + sum_k weights_k |z_k|, by
// proximal gradient steps from `start`, none of which raises that value.
Vector solve_loadings(const Matrix& gram, const Vector& score, const Vector& weights, Vector start);

}  // namespace msgm

#endif
