#ifndef MSGM_CORE_BASE_TRUNCATED_H
#define MSGM_CORE_BASE_TRUNCATED_H

#include "core/base/dense.h"
#include "core/base/draws.h"

namespace msgm {

// The `rank` leading eigenpairs of a symmetric matrix whose negative eigenvalues are small, by a
// fixed number of subspace iterations. Accurate where the spectrum falls away after `rank`.
Spectrum leading_eigen(const MatrixView& matrix, Index rank, Draws& draws, const Workers& workers);

}  // namespace msgm

#endif
