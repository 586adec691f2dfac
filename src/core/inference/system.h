#ifndef MSGM_CORE_INFERENCE_SYSTEM_H
#define MSGM_CORE_INFERENCE_SYSTEM_H

#include <array>

#include "core/model/model.h"

namespace msgm {

// The equations of one row. For each series s,
//   residual = s - terms(s) - drive,   white noise = scale (residual - same_time(residual)).
struct Equations {
  Equations() = default;
  Equations(LagGraph terms, LagGraph same_time, const Vector& variances);

  // These three work in place, on a column for each series.
  void whiten(MatrixSpan residuals) const;
  void whiten_transposed(MatrixSpan white) const;
  void colour(MatrixSpan white) const;  // undoes whiten()

  LagGraph terms;
  LagGraph same_time;
  Vector scale;
  LagGraph readers;    // `terms` transposed, by rising lag
  LagGraph followers;  // `same_time` transposed
};

// A model as one recursion. Its series are the hidden zone signals, and then the sites.
struct System {
  explicit System(const Model& model);

  Index size() const { return count(depth); }
  Index sites() const { return size() - hidden; }
  // Rows before the record have equations too: the hidden signals' prior.
  const Equations& equations(Index row) const;
  const Equations& regular() const { return kinds_.back(); }
  // `rows`, cut where their equations change.
  Ranges split(Range rows) const;

  Index hidden = 0;
  Index opening = 0;    // the rows in which the sites lack a full past
  Index lead = 0;       // the greatest depth
  Indices depth;        // the longest lag at which each series is read, and at least 1
  Indices order;        // each series after those that it reads at lag 0
  Indices zone_series;  // the series that is each zone's signal

 private:
  std::array<Equations, 4> kinds_;  // before the record, its first row, the opening, and the rest
};

}  // namespace msgm

#endif
