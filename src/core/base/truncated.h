#ifndef MSGM_CORE_BASE_TRUNCATED_H
#define MSGM_CORE_BASE_TRUNCATED_H

#include <cstdint>
#include <random>

#include "core/base/dense.h"

namespace msgm {

// Uniform draws that are the same on every platform: the standard fixes the engine's output, but
// not that of its distributions.
class UniformDraws {
 public:
  explicit UniformDraws(std::uint64_t seed) : engine_(seed) {}
  double next() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }  // in [0, 1)
  Matrix centred(Index rows, Index columns);                                // in [-1, 1)

 private:
  std::mt19937_64 engine_;
};

// The `rank` leading eigenpairs of a symmetric matrix whose negative eigenvalues are small, by a
// fixed number of subspace iterations. Accurate where the spectrum falls away after `rank`.
Spectrum leading_eigen(const MatrixView& matrix, Index rank, UniformDraws& draws,
                       const Workers& workers);

}  // namespace msgm

#endif
