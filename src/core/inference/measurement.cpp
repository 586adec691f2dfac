#include "core/inference/measurement.h"

#include <algorithm>
#include <utility>

namespace msgm {

namespace {

// The equations that read a cell, with the weights by which it lowers their residuals.
Equation effect_of(const Equations& equations, Cell cell) {
  const Equation& readers = equations.readers[cell.series];
  const auto [first, last] =
      std::equal_range(readers.begin(), readers.end(), Term{0, -cell.age, 0},
                       [](const Term& a, const Term& b) { return a.lag > b.lag; });
  Equation effect(first, last);
  for (Term& term : effect) term.weight = -term.weight;
  return effect;
}

// A channel is what the state adds to one equation. Where the gaps are fewer than the equations
// that read them, each gap is a channel instead.
void find_channels(const System& system, const Equations& equations, const Cells& state,
                   Measurement& measurement) {
  LagGraph by_equation(system.size());
  LagGraph gap_channels;
  LagGraph gap_effects;
  for (Index place = 0; place < count(state); ++place) {
    Equation effect = effect_of(equations, state[place]);
    for (const Term& term : effect) by_equation[term.from].push_back({place, 0, term.weight});
    if (state[place].series < system.hidden || effect.empty()) continue;
    gap_channels.push_back({{place, 0, 1}});
    gap_effects.push_back(std::move(effect));
  }
  const bool by_gap =
      count(gap_channels) < std::count_if(
                                by_equation.begin() + system.hidden, by_equation.end(),
                                [](const Equation& sum) { return !sum.empty(); });
  if (by_gap) {
    measurement.channels = std::move(gap_channels);
    measurement.effects = std::move(gap_effects);
  }
  for (Index i = 0; i < (by_gap ? system.hidden : system.size()); ++i) {
    if (by_equation[i].empty()) continue;
    measurement.channels.push_back(std::move(by_equation[i]));
    measurement.effects.push_back({{i, 0, 1}});
  }
}

// effects' (noise precision) effects
Matrix information_of(const Equations& equations, const LagGraph& effects) {
  Matrix white = Matrix::Zero(count(effects), equations.scale.size());
  for (Index i = 0; i < count(effects); ++i) {
    for (const Term& term : effects[i]) white(i, term.from) += term.weight;
  }
  equations.whiten(white);
  return outer(white, white);
}

}  // namespace

double log_determinant_of(const Matrix& factor) {
  return 2 * factor.diagonal().array().log().sum();
}

Measurement::Measurement(const System& system, Index row, const Cells& state, const Indices& gaps)
    : places(count(state)) {
  const Equations& equations = system.equations(row);
  for (Index place = 0; place < count(state); ++place) {
    const auto [series, age] = state[place];
    if (age == system.depth[series]) continue;
    extend(kept, {place, place + 1});
    next.push_back({series, age + 1});
  }
  find_channels(system, equations, state, *this);
  Indices unknown = sequence(system.hidden);
  unknown.insert(unknown.end(), gaps.begin(), gaps.end());
  for (const Index series : unknown) {
    next.push_back({series, 1});
    effects.push_back(effect_of(equations, {series, 0}));
    effects.back().push_back({series, 0, 1});
  }

  const Index size = count(channels);
  const Index fresh = count(unknown);
  const Matrix information = information_of(equations, effects);
  const Matrix fresh_root = cholesky(information.bottomRightCorner(fresh, fresh));
  Matrix inverse_root = invert_lower(fresh_root).transpose();
  const Matrix shared = product(information.topRightCorner(size, fresh), inverse_root);
  RankFactor left = pivoted_cholesky(information.topLeftCorner(size, size) - outer(shared, shared),
                                     Vector(information.diagonal()).head(size));
  const Index rank = count(left.pivots);
  const Matrix unmix = invert_lower(select(left.factor, left.pivots)).transpose();

  Matrix reduction = Matrix::Zero(size + fresh, rank + fresh);
  for (Index i = 0; i < rank; ++i) reduction.row(left.pivots[i]).head(rank) = unmix.row(i);
  reduction.bottomLeftCorner(fresh, rank) =
      -product(inverse_root, cross(select(shared, left.pivots), unmix));
  reduction.bottomRightCorner(fresh, fresh) = inverse_root;
  reduce = Operator(std::move(reduction));
  observe = std::move(left.factor);
  slope = Operator(-outer(inverse_root, shared));
  factor = Operator(std::move(inverse_root));
  log_determinant = log_determinant_of(fresh_root) - 2 * equations.scale.array().log().sum();
}

}  // namespace msgm
