#include "core/responses/pair_response.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

PairResponse::PairResponse(const SiteResponse& response, const MatrixView& inputs, Index input)
    : pulse(Vector::Zero(1)),
      slopes(Matrix::Zero(1, response.covariance.cols())),
      covariance(response.covariance) {
  const std::optional<Soil>& soil = response.soil;
  for (Index j = 0; j < count(response.parts); ++j) {
    const Part& part = response.parts[j];
    const bool stored =
        soil && part.input == soil->rain && (input == soil->rain || input == soil->evaporation);
    if (!stored && part.input != input) continue;
    const Matrix weights = GammaKernel(part.gamma).weights();
    const Vector before = stored ? soil->marginal(inputs, input) : Vector::Ones(1);
    const Index length = std::max(pulse.size(), weights.rows() + before.size() - 1);
    pulse.conservativeResizeLike(Vector::Zero(length));
    slopes.conservativeResizeLike(Matrix::Zero(length, slopes.cols()));
    auto terms = slopes.middleCols(GammaKernel::kTerms * j, GammaKernel::kTerms);
    for (Index lag = 0; lag < before.size(); ++lag)
      terms.middleRows(lag, weights.rows()) += before[lag] * weights;
    terms.rightCols(2) *= part.gain;
    pulse += part.gain * terms.col(0);
  }
}

double PairResponse::error_of(const Vector& weights) const {
  const Vector gradient = cross(slopes, weights);
  return std::sqrt(std::max(gradient.dot(covariance.lazyProduct(gradient)), 0.0));
}

Vector PairResponse::step_errors() const {
  Matrix sums = slopes;
  for (Index lag = 1; lag < sums.rows(); ++lag) sums.row(lag) += sums.row(lag - 1);
  return product(sums, covariance).cwiseProduct(sums).rowwise().sum().cwiseMax(0).cwiseSqrt();
}

}  // namespace msgm
