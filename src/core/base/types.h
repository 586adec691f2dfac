#ifndef MSGM_CORE_BASE_TYPES_H
#define MSGM_CORE_BASE_TYPES_H

#include <algorithm>
#include <limits>
#include <numeric>
#include <vector>

#include "core/base/eigen.h"

namespace msgm {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Indices = std::vector<Index>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Views without copies. A series is a column, with time running down the rows and NaN for a gap.
using MatrixView = Eigen::Ref<const Matrix>;
using MatrixSpan = Eigen::Ref<Matrix>;
using VectorView = Eigen::Ref<const Vector>;

// The rows begin, ..., end - 1.
struct Range {
  Index begin = 0;
  Index end = 0;
  Index size() const { return end - begin; }
};
using Ranges = std::vector<Range>;

template <typename Container>
Index count(const Container& items) {
  return static_cast<Index>(items.size());
}

template <typename Number>
double as_real(Number number) {
  return static_cast<double>(number);
}

// first, ..., first + size - 1
inline Indices sequence(Index size, Index first = 0) {
  Indices items(size);
  std::iota(items.begin(), items.end(), first);
  return items;
}

// Appends a range that ends no earlier than the last, merging the two where they touch.
inline void extend(Ranges& ranges, Range next) {
  if (!ranges.empty() && ranges.back().end >= next.begin) {
    ranges.back().end = next.end;
  } else {
    ranges.push_back(next);
  }
}

inline Index total_size(const Ranges& ranges) {
  Index size = 0;
  for (const Range& range : ranges) size += range.size();
  return size;
}

// Copies the `ranges` of `values` end to end into `packed`, and returns where they end there.
inline double* pack(const double* values, const Ranges& ranges, double* packed) {
  for (const Range& range : ranges)
    packed = std::copy_n(values + range.begin, range.size(), packed);
  return packed;
}

// Undoes pack().
inline void unpack(const double* packed, const Ranges& ranges, double* values) {
  for (const Range& range : ranges) {
    std::copy_n(packed, range.size(), values + range.begin);
    packed += range.size();
  }
}

}  // namespace msgm

#endif
