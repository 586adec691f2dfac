#ifndef MSGM_CORE_LINKS_SCAN_H
#define MSGM_CORE_LINKS_SCAN_H

#include "core/model/shape.h"

namespace msgm {

// The log p-value, not bounded at 0, of an unlinked pair's best Gaussian kernel. `z` has its
// standard scores in the receiver's innovations, and then in each pattern. The first must be
// positive.
//
// It is Rice's bound on a chi-squared process crossing that level, with each delay given a fixed
// share of the error rate. So it does not depend on how many lags are searched. The level's score
// alone and all the scores together are tried, and share the error rate equally.
double hump_log_p(const VectorView& z, const Shape& shape);

// Series summed over blocks of 1, 2, 4, ... rows. Lag k between two series of blocks of b rows is a
// triangular kernel at k b, so a few lags at each level cover all delays, with kernels that widen
// as they do in transport. The cost does not grow with the longest delay.
struct Pyramid {
  static constexpr Index kLags = 16;

  Pyramid(Matrix series, Index longest_lag);
  Range rows(Index level) const { return {kLags, levels[level].rows()}; }

  std::vector<Matrix> levels;  // at unit length, after kLags rows of zeros
  std::vector<Vector> scales;  // the factors that brought them there
};

struct Peak {
  Shape shape;
  double log_p = kInfinity;
};

// Where each of the `senders` best matches the `residuals` of a receiver, within `lags`.
std::vector<Peak> scan(const Pyramid& senders, const Pyramid& residuals, Range lags);

// The Gaussian near `start` that best matches standard scores at each of `lags`: lag x series.
Peak refine(const MatrixView& scores, Range lags, Shape start);

}  // namespace msgm

#endif
