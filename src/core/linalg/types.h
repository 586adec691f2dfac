#ifndef MSGM_CORE_LINALG_TYPES_H
#define MSGM_CORE_LINALG_TYPES_H

#include <Eigen/Core>
#include <vector>

namespace msgm {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Indices = std::vector<Index>;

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

}  // namespace msgm

#endif
