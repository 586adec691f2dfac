#ifndef MSGM_CORE_SERIES_CYCLES_H
#define MSGM_CORE_SERIES_CYCLES_H

#include "core/base/parallel.h"

namespace msgm {

// Each frequency's cosine at the `times`, and then each one's sine.
Matrix waves(const Vector& frequencies, const VectorView& times);

// Cycles that no calendar names: seasons in a record without dates, tides, a pump's schedule. Sites
// that follow one at different phases lead each other at every multiple of its period.
//
// Returns their frequencies, in cycles a row. Each is a line in the periodogram of a sampled site's
// innovations that stands far above the median of the frequencies around it.
Vector find_cycles(const MatrixView& y, const Workers& workers);

// Subtracts each site's least-squares fit of the cycles. Returns the share of a site's variance
// that each had, on average.
Vector remove_cycles(const Vector& frequencies, MatrixSpan y, const Workers& workers);

}  // namespace msgm

#endif
