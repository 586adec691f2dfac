#ifndef MSGM_CORE_LINKS_SCAN_H
#define MSGM_CORE_LINKS_SCAN_H

#include "core/links/node_series.h"
#include "core/model/shape.h"

namespace msgm {

// Series summed over blocks of 1, 2, 4, ... rows. Lag k between two series of blocks of b rows is a
// triangular kernel at k b, so a few lags at each level cover all delays, with kernels that widen
// as they do in transport. The cost does not grow with the longest delay.
class Pyramid {
 public:
  static constexpr Index kLags = 16;

  Pyramid(const MatrixView& series, Index longest_lag);

  Index levels() const { return count(levels_); }
  // After kLags rows of zeros.
  const Matrix& level(Index index) const { return levels_[index]; }
  Range rows(Index index) const { return {kLags, levels_[index].rows()}; }
  const Vector& norms(Index index) const { return norms_[index]; }
  // The level whose blocks are about two standard deviations of `shape`.
  Index level_of(const Shape& shape) const;

 private:
  std::vector<Matrix> levels_;
  std::vector<Vector> norms_;
};

struct Peak {
  Shape shape;
  double log_p = kInfinity;
};

struct Peaks {
  Peak any;
  Peak delayed;  // among those with a dead time; see has_dead_time()
};

// Where each of `senders` best matches the `residuals` of a receiver, within `lags`.
std::vector<Peaks> scan(const Pyramid& nodes, const Indices& senders, const Pyramid& residuals,
                        Range lags);

// The Gaussian near `start` that best matches standard scores at each of `lags`: lag x series.
Peak refine(const MatrixView& scores, Range lags, Shape start);

}  // namespace msgm

#endif
