#include "core/series/lag_graph.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/dense.h"
#include "core/base/kernels.h"

namespace msgm {

Index longest_lag(const LagGraph& graph) {
  Index longest = 0;
  for (const Equation& equation : graph) {
    for (const Term& term : equation) longest = std::max(longest, term.lag);
  }
  return longest;
}

void add_terms(const Equation& equation, const MatrixView& series, Range rows, double factor,
               double* out) {
  constexpr Index kBatch = 32;
  const double* sources[kBatch];
  double weights[kBatch];
  for (Index first = 0; first < count(equation); first += kBatch) {
    const Index size = std::min(kBatch, count(equation) - first);
    for (Index i = 0; i < size; ++i) {
      const Term& term = equation[first + i];
      sources[i] = series.data() + term.from * series.outerStride() + (rows.begin - term.lag);
      weights[i] = factor * term.weight;
    }
    kernels::combine(sources, size, weights, 1, 0, &out, 1, rows.size());
  }
}

Matrix apply_lags(const LagGraph& graph, const MatrixView& series, const Ranges& segments) {
  const Index lead = longest_lag(graph);
  Matrix result = Matrix::Zero(series.rows(), count(graph));
  for (const auto [first, end] : segments) {
    Matrix padded = Matrix::Zero(lead + end - first, series.cols());
    padded.bottomRows(end - first) = series.middleRows(first, end - first);
    for (Index to = 0; to < count(graph); ++to) {
      add_terms(graph[to], padded, {lead, padded.rows()}, 1, result.col(to).data() + first);
    }
  }
  return result;
}

LagGraph transposed(const LagGraph& graph, Index sources) {
  LagGraph readers(sources);
  for (Index to = 0; to < count(graph); ++to) {
    for (const Term& term : graph[to]) readers[term.from].push_back({to, -term.lag, term.weight});
  }
  return readers;
}

Indices causal_order(const LagGraph& graph) {
  Indices order;
  Indices waiting(graph.size(), 0);
  std::vector<Indices> children(graph.size());
  for (Index to = 0; to < count(graph); ++to) {
    for (const Term& term : graph[to]) {
      if (term.lag > 0) continue;
      ++waiting[to];
      children[term.from].push_back(to);
    }
    if (waiting[to] == 0) order.push_back(to);
  }
  for (Index i = 0; i < count(order); ++i) {
    for (const Index child : children[order[i]]) {
      if (--waiting[child] == 0) order.push_back(child);
    }
  }
  if (order.size() < graph.size()) throw std::invalid_argument("Same-time links form a cycle.");
  return order;
}

Vector recurse(const Equation& own, Vector forcing) {
  for (Index t = 0; t < forcing.size(); ++t) {
    for (const Term& term : own) {
      if (term.lag <= t) forcing[t] += term.weight * forcing[t - term.lag];
    }
  }
  return forcing;
}

}  // namespace msgm
