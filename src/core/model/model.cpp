#include "core/model/model.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/dense.h"

namespace msgm {

Matrix input_drive(const Model& model, const MatrixView& inputs) {
  for (const Equation& equation : model.forcing) {
    for (const Term& term : equation) {
      if (term.from >= inputs.cols()) throw std::invalid_argument("The model lacks an input.");
    }
  }
  return apply_lags(model.forcing, inputs, {{0, inputs.rows()}});
}

ZoneSystem::ZoneSystem(const Model& model) {
  const Index zones = model.zones();
  Indices depths(zones, 1);
  for (const Equation& equation : model.global) {
    for (const Term& term : equation) depths[term.from] = std::max(depths[term.from], term.lag);
  }
  Index size = 0;
  for (const Index depth : depths) {
    heads.push_back(size);
    size += depth;
  }
  transition = Matrix::Zero(size, zones);
  mixing = Matrix::Identity(zones, zones);
  for (const Index to : causal_order(model.global)) {
    for (const Term& term : model.global[to]) {
      if (term.lag > 0) {
        transition(heads[term.from] + term.lag - 1, to) += term.weight;
      } else {
        transition.col(to) += term.weight * transition.col(term.from);
        mixing.row(to) += term.weight * mixing.row(term.from);
      }
    }
  }
  sources.resize(zones);
  for (Index to = 0; to < zones; ++to) {
    for (Index place = 0; place < size; ++place) {
      if (transition(place, to) != 0) sources[to].push_back({place, 0, transition(place, to)});
    }
  }
  noise = outer(product(mixing, model.zone_noise), mixing);
}

void ZoneSystem::push(const double* newest, double* state) const {
  if (size() == 0) return;
  std::copy_backward(state, state + size() - 1, state + size());
  for (Index k = 0; k < count(heads); ++k) state[heads[k]] = newest[k];
}

Index ZoneSystem::depth(Index zone) const {
  return (zone + 1 < count(heads) ? heads[zone + 1] : size()) - heads[zone];
}

}  // namespace msgm
