#ifndef MSGM_CORE_ZONING_CORRELATIONS_H
#define MSGM_CORE_ZONING_CORRELATIONS_H

#include <cstdint>

#include "core/base/parallel.h"

// Correlations between series with gaps, and how far each is from chance.
namespace msgm::start {

// Series with mean 0 and variance 1 over the rows where they are observed, and 0 elsewhere.
struct Panel {
  Panel(Index rows, Index series);
  Index size() const { return values.cols(); }
  // Brings a column of `values` that has NaN for its gaps into this form, and fills in the rest.
  void standardise(Index series);

  Matrix values;
  Vector seen;      // the number of observed rows
  Vector memory;    // autocorrelation at lag 1
  Indices spacing;  // the usual step between a series' readings, in rows
  Matrix power;     // the mean square over each word of `observed`
  std::vector<std::vector<std::uint64_t>> observed;  // a bit for each row
};

struct Correlations {
  Matrix value;    // over the rows that both series have
  Matrix samples;  // how many independent rows those are worth
  // Fisher's statistic: standard normal for unrelated series.
  double evidence(Index i, Index j) const;
};

// Among some series of a panel.
Correlations correlate(const Panel& panel, const Indices& series, const Workers& workers);

// Of every site (rows) with every signal (columns).
Correlations correlate(const Panel& sites, const Panel& signals, const Workers& workers);

// A signal for each column of `weights`, which has a row for each of `series`. A signal has a gap
// where all its series have one.
Panel combine(const Panel& panel, const Indices& series, const Matrix& weights,
              const Workers& workers);

// The evidence that the largest of so many unrelated pairs rarely reaches.
double chance_level(Index pairs);

}  // namespace msgm::start

#endif
