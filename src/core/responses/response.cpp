#include "core/responses/response.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/dense.h"

namespace msgm {

Inputs::Inputs(const MatrixView& values, Vector centres)
    : values(values), centres(std::move(centres)) {
  for (Index j = 0; j < values.cols(); ++j) sums.emplace_back(values.col(j), this->centres[j]);
}

Sources::Sources(const Inputs& inputs, const std::optional<Soil>& soil) : inputs_(&inputs) {
  if (!soil) return;
  rain_ = soil->rain;
  recharge_.emplace(soil->recharge(inputs.values), soil->centre);
}

Matrix start_terms(Index terms, Range rows) {
  Matrix columns = Matrix::Zero(rows.size(), terms);
  for (Index j = 0; j < terms; ++j) {
    const double stays = std::exp(-std::pow(3, as_real(-j)));
    double value = std::pow(stays, as_real(rows.begin));
    for (Index t = 0; t < rows.size() && value > 1e-12; ++t, value *= stays) columns(t, j) = value;
  }
  return columns;
}

double reach(const SiteResponse& response, const VectorView& centres) {
  constexpr double kFolds = 20;  // of e
  double rows = 0;
  for (const Part& part : response.parts)
    rows = std::max(rows, as_real(GammaKernel(part.gamma).length()));
  if (const auto& soil = response.soil)
    rows += kFolds * soil->capacity / (soil->demand * centres[soil->evaporation]);
  return std::ceil(std::max(rows, kFolds * std::pow(3, as_real(response.start.size() - 1))));
}

Matrix effects(const SiteResponse& response, const Inputs& inputs, Range rows) {
  const Sources sources(inputs, response.soil);
  Matrix columns(rows.size(), count(response.parts) + 1);
  for (Index j = 0; j < count(response.parts); ++j) {
    const Part& part = response.parts[j];
    GammaKernel(part.gamma).convolve(sources.of(part.input), rows, columns.col(j));
    columns.col(j) *= part.gain;
  }
  columns.rightCols(1) = product(start_terms(response.start.size(), rows), response.start);
  return columns;
}

Vector effect_variances(const SiteResponse& response, const Inputs& inputs, Range rows,
                        bool observed) {
  const Sources sources(inputs, response.soil);
  Matrix slopes(rows.size() + 1, response.covariance.cols());
  for (Index j = 0; j < count(response.parts); ++j) {
    const Part& part = response.parts[j];
    auto terms = slopes.middleCols(GammaKernel::kTerms * j, GammaKernel::kTerms);
    GammaKernel(part.gamma).convolve(sources.of(part.input), {rows.begin - 1, rows.end}, terms);
    terms.rightCols(2) *= part.gain;
  }
  double known = observed ? 1 : 0;
  for (Index t = 1; t < slopes.rows(); ++t)
    slopes.row(t) -= (known *= response.persistence) * slopes.row(0);
  const auto ahead = slopes.bottomRows(rows.size());
  return product(ahead, response.covariance).cwiseProduct(ahead).rowwise().sum().cwiseMax(0);
}

}  // namespace msgm
