#ifndef MSGM_CORE_SERIES_GAPS_H
#define MSGM_CORE_SERIES_GAPS_H

#include "core/base/dense.h"

// Single series with NaN in their gaps.

namespace msgm {

// The runs within `rows` that are a `gap`, or that are not.
Ranges rows_where(const VectorView& series, const Ranges& rows, bool gap);

inline Ranges observed_runs(const VectorView& series) {
  return rows_where(series, {{0, series.size()}}, false);
}

// About `most` of the `rows` or fewer, in blocks of this `length`. The blocks are a power of 2
// apart, so that a few rows more do not move them.
Ranges spread_sample(const Ranges& rows, Index length, Index most);

// The lower median of the steps from one value to the next: 1 unless the series is read rarely.
Index usual_spacing(const Ranges& runs);

// The sums of rows 0 and 1, of rows 2 and 3, and so on.
Matrix pair_sums(const MatrixView& series);

// Each series after and before `margin` copies of its first and last value.
Matrix with_margins(const MatrixView& series, Index margin);

// Fills each gap of at most `longest` rows with its mean given the values at its two ends, in a
// first-order autoregression about 0.
Vector bridge(Vector series, double persistence, Index longest = std::numeric_limits<Index>::max());

// The same in a random walk: straight lines, and the nearest value at the ends of the series.
inline Vector interpolate(const Vector& series, Index longest) {
  return bridge(series, 1 - 1e-9, longest);
}

// Fills each gap from the past alone: the last value decays by `persistence` a step.
Vector carry_forward(Vector series, double persistence);

}  // namespace msgm

#endif
