
#include "core/base/dense.h"
#include "core/em/kernel.h"
#include "core/inference/route.h"
#include "core/model/stability.h"
#include "samples.h"

namespace msgm {

TEST_CASE("only an unstable set of series is damped, and just enough") {
  LagGraph graph{{{0, 1, 0.5}}, {{1, 1, 1.25}, {0, 2, 7}}};
  const double factor = stabilise(graph, Damping::by_lag, {});
  CHECK(factor == doctest::Approx(0.8).epsilon(1e-3));
  CHECK(graph[1][0].weight < 1);
  CHECK(graph[0][0].weight == 0.5);
  CHECK(graph[1][1].weight == 7);
  CHECK(stabilise(graph, Damping::by_lag, {}) == 1);
}

TEST_CASE("reshaping finds the mu and gamma of a Gaussian kernel") {
  const Range lags{1, 31};
  Kernel kernel = shaped_kernel(0, 1, lags, {5, 1}, {});
  kernel.coefficients = Shape{14.3, 3}.over(lags);
  kernel.lambda = 1;
  const double before = kernel.penalty();
  reshape(kernel, Vector::Zero(lags.size()));
  CHECK(kernel.shape.centre == doctest::Approx(14.3).epsilon(0.01));
  CHECK(kernel.shape.width == doctest::Approx(3).epsilon(0.02));
  CHECK(kernel.penalty() < before);
}

TEST_CASE("both routes fill the gaps of an autoregression with its dense conditional mean") {
  constexpr Index kRows = 600;
  constexpr double kWeight = 0.8;
  Draws draws(1);
  Model model;
  model.local = {{{0, 1, kWeight}}};
  model.same_time.resize(1);
  model.loadings.resize(1, 0);
  model.site_noise = Vector::Constant(1, 1 - kWeight * kWeight);
  model.persistence = Vector::Constant(1, kWeight);
  model.local_lags = 1;
  Matrix y = noise(kRows, 1, draws);
  const Indices gaps{0, 255, 256, 257, 258, 599};
  Matrix precision = Matrix::Zero(kRows, kRows);
  precision.diagonal().setConstant(1 + kWeight * kWeight);
  precision(0, 0) = precision(kRows - 1, kRows - 1) = 1;
  precision.diagonal(1).setConstant(-kWeight);
  precision.diagonal(-1).setConstant(-kWeight);
  for (const Index row : gaps) y(row, 0) = 0;
  const Vector dense = -solve(select(precision, gaps, gaps), product(select(precision, gaps), y));
  for (const Index row : gaps) y(row, 0) = NAN;

  const System system(model);
  const Matrix drive(kRows, 0);
  for (const Route route : {Route::filter, Route::iterative}) {
    CHECK(farthest(posterior({system, y, drive, Workers{2}}, route, {}).gaps, dense) < 1e-7);
  }
}

}  // namespace msgm
