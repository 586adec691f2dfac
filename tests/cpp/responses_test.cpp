#include "core/responses/allocation.h"
#include "core/responses/response_search.h"
#include "samples.h"

namespace msgm {
namespace {

// Term by term, with the series at 0 before its first row.
Vector convolved(const Vector& series, const Vector& weights) {
  Vector sums = Vector::Zero(series.size());
  for (Index t = 0; t < series.size(); ++t) {
    for (Index lag = 0; lag <= t && lag < weights.size(); ++lag)
      sums[t] += weights[lag] * series[t - lag];
  }
  return sums;
}

}  // namespace

TEST_CASE("a kernel of any length convolves as its weights do") {
  constexpr Index kRows = 300;
  Draws draws(1);
  const Vector series = noise(kRows, 1, draws);
  for (const Gamma gamma : {Gamma{0.3, 1}, Gamma{12, 0.6}, Gamma{40, 8, 13}, Gamma{600, 1}}) {
    const GammaKernel kernel(gamma);
    const Matrix weights = kernel.weights();
    CHECK(weights.col(0).sum() == doctest::Approx(1));
    Matrix quick(kRows - 20, GammaKernel::kTerms);
    kernel.convolve(DoubleSums(series, 0), {20, kRows}, quick);
    for (Index term = 0; term < GammaKernel::kTerms; ++term)
      CHECK(farthest(quick.col(term), convolved(series, weights.col(term)).tail(kRows - 20)) <
            1e-9);
  }
}

TEST_CASE("a site's one true input is selected, with its gain and its delay") {
  constexpr Index kRows = 1500;
  Draws draws(2);
  const Matrix values = noise(kRows, 4, draws);
  const Inputs inputs(values, Vector::Zero(4));
  Matrix y = -3 * convolved(values.col(2), GammaKernel({15, 2}).weights().col(0)) +
             0.03 * persisting(noise(kRows, 1, draws), 0.6);
  y.middleRows(400, 100).setConstant(NAN);
  ResponseRules rules;
  rules.permits = {{{0, 0}, {1, 0}, {2, 0}, {3, 0}}};
  rules.fdr = 0.001;
  const Parts parts =
      fit_responses(y, Matrix(kRows, 0), inputs, {0, kRows}, rules, Workers{1}).at(0).parts;
  REQUIRE(parts.size() == 1);
  CHECK(parts[0].input == 2);
  CHECK(parts[0].gain == doctest::Approx(-3).epsilon(0.03));
  CHECK(parts[0].gamma.mean == doctest::Approx(15).epsilon(0.03));
}

TEST_CASE("gains that sum to over 1 give way in proportion to their variances") {
  std::vector<SiteResponse> responses(2);
  responses[0].parts = {{0, {}, 0.8, 0}};
  responses[0].covariance = 0.03 * Matrix::Identity(3, 3);
  responses[1].parts = {{0, {}, 0.6, 0}};
  responses[1].covariance = 0.01 * Matrix::Identity(3, 3);
  allocate_gains(responses, 1);
  CHECK(responses[0].parts[0].gain == doctest::Approx(0.5).epsilon(1e-3));
  CHECK(responses[1].parts[0].gain == doctest::Approx(0.5).epsilon(1e-3));
}

}  // namespace msgm
