#include "core/inference/problem.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

void Problem::load(Range rows, MatrixSpan values) const {
  const Index before = std::clamp<Index>(-rows.begin, 0, rows.size());
  const Index inside = rows.size() - before;
  values.leftCols(system.hidden).setZero();
  for (Index site = 0; site < y.cols(); ++site) {
    auto column = values.col(system.hidden + site);
    column.head(before).setConstant(rows.end > 0 ? y(0, site) : 0);
    if (inside > 0) column.tail(inside) = y.col(site).segment(rows.begin + before, inside);
    if (std::isnan(column.sum())) column = zeroed(column);
  }
}

void Problem::residuals(const MatrixView& values, Range rows, bool driven, MatrixSpan out) const {
  const Equations& equations = system.equations(rows.begin);
  const Range now{system.lead, system.lead + rows.size()};
  for (Index i = 0; i < system.size(); ++i) {
    out.col(i) = values.col(i).segment(now.begin, now.size());
    add_terms(equations.terms[i], values, now, -1, out.col(i).data());
  }
  // An observed zone's first row is its prior, which has no inputs.
  if (!driven || rows.begin < (system.hidden > 0 ? 0 : system.opening)) return;
  for (Index zone = 0; zone < drive.cols(); ++zone) {
    out.col(system.zone_series[zone]) -= drive.col(zone).segment(rows.begin, rows.size());
  }
}

Matrix with_gaps(const MatrixView& y, const VectorView& gaps) {
  Matrix filled = y;
  for (Index i = 0, gap = 0; gap < gaps.size(); ++i) {
    if (std::isnan(filled(i))) filled(i) = gaps[gap++];
  }
  return filled;
}

Matrix zone_signals(const Problem& problem, const Posterior& posterior) {
  if (problem.system.hidden > 0) return posterior.hidden.bottomRows(problem.y.rows());
  return select_columns(with_gaps(problem.y, posterior.gaps), problem.system.zone_series);
}

}  // namespace msgm
