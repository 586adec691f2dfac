#ifndef MSGM_TESTS_CPP_SAMPLES_H
#define MSGM_TESTS_CPP_SAMPLES_H

#include <doctest/doctest.h>

#include <cmath>

#include "core/base/draws.h"

namespace msgm {

// Nearly Gaussian, with variance 1.
inline Matrix noise(Index rows, Index columns, Draws& draws) {
  return draws.centred(rows, columns) + draws.centred(rows, columns) + draws.centred(rows, columns);
}

inline Vector persisting(Vector series, double persistence) {
  for (Index t = 1; t < series.size(); ++t) series[t] += persistence * series[t - 1];
  return series;
}

inline double farthest(const MatrixView& a, const MatrixView& b) {
  return (a - b).cwiseAbs().maxCoeff();
}

}  // namespace msgm

#endif
