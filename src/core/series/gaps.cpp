#include "core/series/gaps.h"

#include <algorithm>
#include <cmath>

namespace msgm {

Ranges rows_where(const VectorView& series, const Ranges& rows, bool gap) {
  Ranges found;
  for (const Range& range : rows) {
    if (!std::isnan(series.segment(range.begin, range.size()).sum())) {
      if (!gap) found.push_back(range);
      continue;
    }
    for (Index t = range.begin; t < range.end; ++t) {
      const Index first = t;
      while (t < range.end && std::isnan(series[t]) == gap) ++t;
      if (t > first) found.push_back({first, t});
    }
  }
  return found;
}

Vector indicator(const Ranges& runs, Index rows) {
  Vector ones = Vector::Zero(rows);
  for (const Range& run : runs) ones.segment(run.begin, run.size()).setOnes();
  return ones;
}

Index usual_spacing(const Ranges& runs) {
  const Index ones = total_size(runs) - count(runs);
  const Index middle = (total_size(runs) - 2) / 2;
  if (runs.size() < 2 || middle < ones) return 1;
  Indices steps;
  for (Index i = 1; i < count(runs); ++i) steps.push_back(runs[i].begin - runs[i - 1].end + 1);
  std::nth_element(steps.begin(), steps.begin() + (middle - ones), steps.end());
  return steps[middle - ones];
}

Vector interpolate(Vector series, Index longest) {
  const Ranges runs = observed_runs(series);
  for (Index i = 0; !runs.empty() && i <= count(runs); ++i) {
    const Range gap{i > 0 ? runs[i - 1].end : 0, i < count(runs) ? runs[i].begin : series.size()};
    if (gap.size() == 0 || gap.size() > longest) continue;
    const double before = series[i > 0 ? gap.begin - 1 : gap.end];
    const double slope = i < count(runs) ? (series[gap.end] - before) / as_real(gap.size() + 1) : 0;
    for (Index t = gap.begin; t < gap.end; ++t)
      series[t] = before + slope * as_real(t - gap.begin + 1);
  }
  return series;
}

Vector carry_forward(Vector series, double persistence) {
  for (Index t = 0; t < series.size(); ++t) {
    if (std::isnan(series[t])) series[t] = t > 0 ? persistence * series[t - 1] : 0;
  }
  return series;
}

}  // namespace msgm
