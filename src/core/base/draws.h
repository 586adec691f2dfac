#ifndef MSGM_CORE_BASE_DRAWS_H
#define MSGM_CORE_BASE_DRAWS_H

#include <cstdint>
#include <random>

#include "core/base/types.h"

namespace msgm {

// Random numbers that are the same on every platform: the standard fixes the engine's output, but
// not that of its distributions.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : engine_(seed) {}

  // For another stream.
  std::uint64_t seed() { return engine_(); }

  // Uniform on [0, 1).
  double next() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }

  // Uniform on [-1, 1).
  Matrix centred(Index rows, Index columns) {
    Matrix matrix(rows, columns);
    for (Index i = 0; i < matrix.size(); ++i) matrix(i) = 2 * next() - 1;
    return matrix;
  }

  // Adds 1 or -1 to each value: white noise, for uses that need only its mean and variance.
  void add_signs(double* values, Index size) {
    for (Index first = 0; first < size; first += 64) {
      std::uint64_t bits = engine_();
      for (Index i = first; i < std::min(first + 64, size); ++i, bits >>= 1) {
        values[i] += static_cast<double>(static_cast<int>(bits & 1) * 2 - 1);
      }
    }
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace msgm

#endif
