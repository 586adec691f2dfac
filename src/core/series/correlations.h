#ifndef MSGM_CORE_SERIES_CORRELATIONS_H
#define MSGM_CORE_SERIES_CORRELATIONS_H

#include "core/base/parallel.h"

namespace msgm {

// Of each series of `a` with each of `b`, over the rows that both have. The series have a mean of
// 0, and NaN in their gaps.
struct Correlations {
  Correlations(const MatrixView& a, const MatrixView& b, const Workers& workers);

  Matrix value;  // sum(a b) / norms
  Matrix norms;  // sqrt(sum(a^2) sum(b^2))
  Matrix rows;
};

}  // namespace msgm

#endif
