#ifndef MSGM_CORE_INFERENCE_PROBLEM_H
#define MSGM_CORE_INFERENCE_PROBLEM_H

#include "core/base/parallel.h"
#include "core/inference/system.h"

namespace msgm {

// A model and one segment of a record. The unknowns are the hidden signals and the gaps.
struct Problem {
  // Writes the series over `rows`, which may start before the record, with 0 for each unknown.
  void load(Range rows, MatrixSpan values) const;
  // Writes the residuals of `rows`, which have one kind of equations. `values` holds the series
  // from `system.lead` rows earlier. With `driven`, the inputs count too.
  void residuals(const MatrixView& values, Range rows, bool driven, MatrixSpan out) const;

  const System& system;
  MatrixView y;
  MatrixView drive;  // input_drive(), for at least the rows of `y`
  Workers workers;
};

// An unknown value, `age` rows before the next row to be read.
struct Cell {
  Index series = 0;
  Index age = 0;

  bool operator==(const Cell& other) const { return series == other.series && age == other.age; }
};
using Cells = std::vector<Cell>;

// The unknowns given the whole segment.
struct Posterior {
  Matrix hidden;  // from `system.lead` rows before the record
  Vector gaps;    // site by site
  Vector gap_variances;
  double variance_error = 0;  // the root mean square relative error of their square roots
};

// A copy of `y` with `gaps` in the place of its NaNs.
Matrix with_gaps(const MatrixView& y, const VectorView& gaps);

// The signal of each zone, hidden or observed, in each row.
Matrix zone_signals(const Problem& problem, const Posterior& posterior);

}  // namespace msgm

#endif
