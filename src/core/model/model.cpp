#include "core/model/model.h"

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

NoiseChain::NoiseChain(const MatrixView& covariance) : same_time(covariance.rows()) {
  const Matrix whiten = invert_lower(cholesky(covariance));
  variances = whiten.diagonal().cwiseAbs2().cwiseInverse();
  for (Index to = 0; to < whiten.rows(); ++to) {
    for (Index from = 0; from < to; ++from) {
      const double weight = -whiten(to, from) / whiten(to, to);
      if (weight != 0) same_time[to].push_back({from, 0, weight});
    }
  }
}

}  // namespace msgm
