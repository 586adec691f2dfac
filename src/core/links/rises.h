#ifndef MSGM_CORE_LINKS_RISES_H
#define MSGM_CORE_LINKS_RISES_H

#include "core/base/parallel.h"
#include "core/model/shape.h"

namespace msgm {

// How two zones' rises resemble each other. Correlations are Fisher transformed, and averaged over
// time scales with more weight on the fine ones.
struct Likeness {
  double similarity = 0;  // at the best lag either way
  double lead = 0;        // the best with the first zone ahead, less the best with it behind
  bool related = false;   // whether some correlation is beyond chance
  bool leads = false;     // whether the lead is
  Shape ahead;            // where the first zone leads best, from lag 0
};

// The zones' changes between means of 1, 2, 4, ... rows, compressed by asinh so that one flood does
// not decide their correlations. A coarse gauge says nothing in single rows and a daily one says
// most there, so all scales count.
struct Rises {
  Rises(const MatrixView& levels, const Workers& workers);

  std::vector<Likeness> compare(Index zone, const Indices& others) const;

  Matrix similarity;  // from the correlations at lag 0 alone, for all pairs
  // The partial correlation at lag 0 given all other zones. It shows a tributary's part in a river.
  Matrix partial;

 private:
  struct Scale {
    Matrix values;    // 0 in gaps, and in the kLags rows at each end
    Matrix divisors;  // the product of each pair's norms over the rows that both have
    Matrix rows;
    double weight;
  };
  static constexpr Index kLags = 15;

  std::vector<Scale> scales_;
  double total_weight_ = 0;
};

}  // namespace msgm

#endif
