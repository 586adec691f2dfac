#ifndef MSGM_CORE_SERIES_LAG_GRAPH_H
#define MSGM_CORE_SERIES_LAG_GRAPH_H

#include "core/base/types.h"

namespace msgm {

struct Term {
  Index from = 0;
  Index lag = 0;
  double weight = 0;
};

// A sparse lag polynomial: series `to` at step t receives weight * series `from` at step t - lag,
// for each term of graph[to].
using Equation = std::vector<Term>;
using LagGraph = std::vector<Equation>;

Index longest_lag(const LagGraph& graph);

// out += factor * the equation's terms, over `rows` of `series`.
void add_terms(const Equation& equation, const MatrixView& series, Range rows, double factor,
               double* out);

// The graph's terms on every row of `series`, which counts as 0 before each segment.
Matrix apply_lags(const LagGraph& graph, const MatrixView& series, const Ranges& segments);

// For each of `sources` series, the equations that read it, as terms with their lags negated.
LagGraph transposed(const LagGraph& graph, Index sources);

// The series in an order that puts each after those it draws on at lag 0.
Indices causal_order(const LagGraph& graph);

// What one series' own lags make of `forcing`, starting from rest. The terms' `from` is ignored.
Vector recurse(const Equation& own, Vector forcing);

}  // namespace msgm

#endif
