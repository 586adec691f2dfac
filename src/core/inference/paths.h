#ifndef MSGM_CORE_INFERENCE_PATHS_H
#define MSGM_CORE_INFERENCE_PATHS_H

#include "core/inference/system.h"

namespace msgm {

// Many runs of the model, moved on together. Every matrix has a row for each run.
class Paths {
 public:
  // All runs start at rest.
  Paths(const System& system, Index runs);

  // A series' values `age` rows before the next, up to its depth.
  auto past(Index series, Index age) { return values_.col(column(series, age)); }
  // In the newest row.
  Matrix zones() const { return newest(system_.zone_series); }
  Matrix sites() const { return newest(sequence(system_.sites(), system_.hidden)); }

  // One row, under a `drive` on each zone and a residual for each series. Either may be empty.
  void advance(const MatrixView& drive, const MatrixView& residuals);

 private:
  Index column(Index series, Index age) const {
    return firsts_[series] + ((clock_ - age) & (firsts_[series + 1] - firsts_[series] - 1));
  }
  Matrix newest(const Indices& series) const;

  const System& system_;
  Indices firsts_;  // each series has a ring of columns, a power of 2 in number
  Matrix values_;
  Index clock_ = 0;
};

}  // namespace msgm

#endif
