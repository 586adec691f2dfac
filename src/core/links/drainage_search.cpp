#include "core/links/drainage_search.h"

#include <set>

#include "core/base/dense.h"

namespace msgm {
namespace {

constexpr Index kChoices = 5;
constexpr Index kLongestTurn = 4;

// What the forest gains in going from `before` to `after`.
double gain(const Downstream& before, const Downstream& after, const InflowScore& score) {
  std::set<Index> touched;
  for (Index zone = 0; zone < count(before); ++zone) {
    if (before[zone] != after[zone]) touched.insert({before[zone], after[zone]});
  }
  const auto worth = [&](const Downstream& forest, Index to) {
    Indices inflows;
    for (Index zone = 0; to >= 0 && zone < count(forest); ++zone) {
      if (forest[zone] == to) inflows.push_back(zone);
    }
    return inflows.empty() ? 0 : score(to, inflows);
  };
  double sum = 0;
  for (const Index to : touched) sum += worth(after, to) - worth(before, to);
  return sum;
}

// The best forest in which `zone` drains to one of `choices`. The river below it may be cut, and
// that stretch turned round, with or without what flowed in at its top.
Downstream improved(const Downstream& forest, Index zone, const Indices& choices,
                    const InflowScore& score) {
  Downstream best = forest;
  double most = 1e-9;
  Downstream turned = forest;
  turned[zone] = -1;
  for (Index top = zone, length = 0; length < kLongestTurn; ++length) {
    Downstream carried = turned;
    for (Index from = 0; from < count(forest); ++from) {
      if (forest[from] == zone) carried[from] = top;
    }
    for (Downstream trial : {turned, carried}) {
      for (const Index to : choices) {
        trial[zone] = -1;
        if (to >= 0 && outlet_of(trial, to) == zone) continue;
        trial[zone] = to;
        if (const double more = gain(forest, trial, score); more > most) most = more, best = trial;
      }
    }
    if (forest[top] < 0) break;
    turned[forest[top]] = top;
    top = forest[top];
  }
  return best;
}

}  // namespace

Index outlet_of(const Downstream& downstream, Index zone) {
  while (downstream[zone] >= 0) zone = downstream[zone];
  return zone;
}

Downstream search_forest(const Matrix& evidence, const InflowScore& score) {
  Downstream forest(evidence.rows(), -1);
  // The data set the order of the visits, so that the order of the columns does not matter.
  const Indices order = falling_order(evidence.rowwise().maxCoeff());
  std::vector<Indices> choices(order.size());
  for (const Index from : order) {
    choices[from] = falling_order(evidence.row(from).transpose());
    choices[from].resize(std::min(count(order), kChoices));
    for (const Index to : choices[from]) {
      if (forest[from] < 0 && outlet_of(forest, to) != from) forest[from] = to;
    }
    choices[from].push_back(-1);
  }
  for (Downstream before; before != forest;) {
    before = forest;
    for (const Index zone : order) forest = improved(forest, zone, choices[zone], score);
  }
  return forest;
}

}  // namespace msgm
