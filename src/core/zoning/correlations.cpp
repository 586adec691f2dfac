#include "core/zoning/correlations.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>

#include "core/base/dense.h"
#include "core/base/kernels.h"
#include "core/base/tuning.h"

namespace msgm::start {
namespace {

constexpr Index kWordBits = 64;
constexpr Index kSeriesPerTask = 48;
constexpr Index kRowsPerTask = 512;

using Bits = std::vector<std::uint64_t>;

double rows_in(std::uint64_t word) {
  if (word == 0) return 0;
  return static_cast<double>(~word == 0 ? kWordBits : std::bitset<kWordBits>(word).count());
}

struct Overlap {
  double rows = 0;
  double scale = 0;  // the product of the two series' norms over those rows
};

// The norms are exact but for words in which the two series have different gaps.
Overlap overlap_of(const Panel& a, Index i, const Panel& b, Index j) {
  const double all = static_cast<double>(a.values.rows());
  if (a.seen[i] == all && b.seen[j] == all) return {all, all};
  double rows = 0, first = 0, second = 0;
  for (Index word = 0; word < a.power.rows(); ++word) {
    const double both = rows_in(a.observed[i][word] & b.observed[j][word]);
    rows += both;
    first += both * a.power(word, i);
    second += both * b.power(word, j);
  }
  return {rows, std::sqrt(first * second)};
}

// Turns a sum of products into a correlation, and returns its effective sample size (Bartlett).
double normalise(const Panel& a, Index i, const Panel& b, Index j, double& value) {
  const auto [rows, scale] = overlap_of(a, i, b, j);
  if (rows < as_real(tuning::kRowsPerLag) || scale == 0) return value = 0;
  value = std::clamp(value / scale, -1.0, 1.0);
  const double memory = std::clamp(a.memory[i] * b.memory[j], 0.0, 1.0);
  return rows * (1 - memory) / (1 + memory);
}

Columns starts_of(const Panel& panel, const Indices& series, Index row) {
  Columns starts;
  for (const Index i : series) starts.push_back(&panel.values(row, i));
  return starts;
}

void mark_gaps(const Panel& panel, const Indices& series, const VectorView& weights,
               double* signal) {
  Bits any(panel.observed.front().size());
  for (Index i = 0; i < count(series); ++i) {
    if (weights[i] == 0) continue;
    for (Index word = 0; word < count(any); ++word) any[word] |= panel.observed[series[i]][word];
  }
  for (Index t = 0; t < panel.values.rows(); ++t) {
    const bool seen = (any[t / kWordBits] >> (t % kWordBits)) & 1;
    if (!seen) signal[t] = std::numeric_limits<double>::quiet_NaN();
  }
}

}  // namespace

Panel::Panel(Index rows, Index series)
    : values(rows, series),
      seen(series),
      memory(series),
      spacing(series, 1),
      power((rows + kWordBits - 1) / kWordBits, series),
      observed(series, Bits(power.rows())) {}

void Panel::standardise(Index series) {
  auto column = values.col(series);
  const Index rows = column.size();
  Indices gaps;
  Bits& bits = observed[series];
  std::fill(bits.begin(), bits.end(), ~std::uint64_t{0});
  bits.back() >>= count(bits) * kWordBits - rows;
  if (std::isnan(column.sum())) {
    for (Index t = 0; t < rows; ++t) {
      if (!std::isnan(column[t])) continue;
      gaps.push_back(t);
      column[t] = 0;
      bits[t / kWordBits] ^= std::uint64_t{1} << (t % kWordBits);
    }
  }
  const double n = seen[series] = static_cast<double>(std::max<Index>(rows - count(gaps), 1));
  column.array() -= column.sum() / n;
  for (const Index t : gaps) column[t] = 0;
  const double squares = column.squaredNorm();
  if (squares > 0) column *= std::sqrt(n / squares);
  memory[series] = column.head(rows - 1).dot(column.tail(rows - 1)) / n;
  for (Index word = 0; word < count(bits); ++word) {
    const auto part =
        column.segment(word * kWordBits, std::min(kWordBits, rows - word * kWordBits));
    power(word, series) = part.squaredNorm() / std::max(rows_in(bits[word]), 1.0);
  }
}

double Correlations::evidence(Index i, Index j) const {
  return std::atanh(0.999999 * value(i, j)) * std::sqrt(std::max(samples(i, j) - 3, 0.0));
}

Correlations correlate(const Panel& panel, const Indices& series, const Workers& workers) {
  const Index n = count(series);
  Correlations result{Matrix::Zero(n, n), Matrix::Zero(n, n)};
  const Columns starts = starts_of(panel, series, 0);
  workers.for_blocks(n, kSeriesPerTask, [&](Range part) {
    kernels::cross(starts.data(), part.end, starts.data() + part.begin, part.size(),
                   panel.values.rows(), &result.value(0, part.begin), n);
    for (Index j = part.begin; j < part.end; ++j) {
      for (Index i = 0; i < j; ++i) {
        result.samples(i, j) = normalise(panel, series[i], panel, series[j], result.value(i, j));
      }
    }
  });
  for (Index j = 0; j < n; ++j) {
    result.value(j, j) = 1;
    for (Index i = 0; i < j; ++i) {
      result.value(j, i) = result.value(i, j);
      result.samples(j, i) = result.samples(i, j);
    }
  }
  return result;
}

Correlations correlate(const Panel& sites, const Panel& signals, const Workers& workers) {
  Correlations result{cross(sites.values, signals.values, workers),
                      Matrix(sites.size(), signals.size())};
  workers.for_blocks(sites.size(), kSeriesPerTask, [&](Range part) {
    for (Index j = 0; j < signals.size(); ++j) {
      for (Index i = part.begin; i < part.end; ++i) {
        result.samples(i, j) = normalise(sites, i, signals, j, result.value(i, j));
      }
    }
  });
  return result;
}

Panel combine(const Panel& panel, const Indices& series, const Matrix& weights,
              const Workers& workers) {
  Panel signals(panel.values.rows(), weights.cols());
  signals.values.setZero();
  workers.for_blocks(panel.values.rows(), kRowsPerTask, [&](Range rows) {
    std::vector<double*> targets;
    for (Index j = 0; j < signals.size(); ++j) targets.push_back(&signals.values(rows.begin, j));
    kernels::combine(starts_of(panel, series, rows.begin).data(), count(series), weights.data(), 1,
                     weights.rows(), targets.data(), signals.size(), rows.size());
  });
  for (Index j = 0; j < signals.size(); ++j) {
    mark_gaps(panel, series, weights.col(j), &signals.values(0, j));
    signals.standardise(j);
  }
  return signals;
}

double chance_level(Index pairs) {
  return std::sqrt(2 *
                   std::log(static_cast<double>(std::max<Index>(pairs, 1)) / tuning::kFalseAlarm));
}

}  // namespace msgm::start
