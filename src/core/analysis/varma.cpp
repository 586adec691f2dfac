#include "core/analysis/varma.h"

#include <algorithm>

#include "core/inference/forecast.h"

namespace msgm {

namespace {

constexpr Index kMostRows = 200'000;

// factor * the graph's terms.
Polynomial polynomial_of(const LagGraph& graph, Index sources, Index order, double factor) {
  Polynomial result(order + 1, Matrix::Zero(count(graph), sources));
  for (Index to = 0; to < count(graph); ++to) {
    for (const Term& term : graph[to]) result[term.lag](to, term.from) += factor * term.weight;
  }
  return result;
}

// The lags up to `order` of a(L) b(L).
Polynomial multiply(const Polynomial& a, const Polynomial& b, Index order, const Workers& workers) {
  Polynomial result(order + 1, Matrix::Zero(a[0].rows(), b[0].cols()));
  workers.for_each(order + 1, [&](Index lag) {
    for (Index i = std::max<Index>(lag - count(b) + 1, 0); i <= lag && i < count(a); ++i) {
      add_product(a[i], b[lag - i], result[lag]);
    }
  });
  return result;
}

// Multiplies by the scalar polynomial 1 - the equation's terms.
void apply_autoregression(Polynomial& polynomial, const Equation& equation) {
  const Matrix zero = Matrix::Zero(polynomial[0].rows(), polynomial[0].cols());
  polynomial.resize(polynomial.size() + longest_lag({equation}), zero);
  for (Index lag = count(polynomial) - 1; lag > 0; --lag) {
    for (const Term& term : equation) {
      if (term.lag <= lag) polynomial[lag] -= term.weight * polynomial[lag - term.lag];
    }
  }
}

// Cov(x[t + lag], x[t]) given an endless past without gaps before t.
Polynomial predictive_covariances(const System& system, Index order, const Workers& workers) {
  const Index zones = count(system.zone_series);
  const Matrix y = Matrix::Zero(system.opening + 1, system.sites());
  const Matrix drive = Matrix::Zero(y.rows(), zones);
  const Problem problem{system, y, drive, workers};
  Filter filter(problem);
  while (!filter.done()) filter.advance();
  Matrix covariance = filter.covariance();
  for (Index row = 0; row < kMostRows; ++row) {
    const Vector before = covariance.diagonal();
    const Gain gain(filter.gain()->measurement, covariance, workers);
    if ((covariance.diagonal() - before).norm() <= 1e-14 * before.norm()) break;
  }
  Polynomial result(order + 1, Matrix::Zero(zones, zones));
  Matrix first;
  const auto add = [&](Index lag, const Paths& paths, bool) {
    if (lag == 0) first = paths.zones();
    add_cross(paths.zones(), first, result[lag]);
  };
  trace_errors(system, filter.cells(), pivoted_cholesky(covariance, covariance.diagonal()).factor,
               order + 1, add, workers);
  return result;
}

// (I - the same-time links between zones)^-1
Matrix mixing_of(const Model& model) {
  Matrix mixing = Matrix::Identity(model.zones(), model.zones());
  for (const Index to : causal_order(model.global)) {
    for (const Term& term : model.global[to]) {
      if (term.lag == 0) mixing.row(to) += term.weight * mixing.row(term.from);
    }
  }
  return mixing;
}

// C(L) right(L) = right(L) + Z (A(L) - I) Z+ right(L), up to `order`. `zonal` is (A(L) - I) Z+.
Polynomial filter_sites(Polynomial right, const Polynomial& zonal, const Matrix& loadings,
                        Index order, const Workers& workers) {
  const Polynomial reduced = multiply(zonal, right, order, workers);
  right.resize(order + 1, Matrix::Zero(loadings.rows(), loadings.rows()));
  workers.for_each(order + 1, [&](Index lag) { add_product(loadings, reduced[lag], right[lag]); });
  return right;
}

}  // namespace

Varma to_varma(const Model& model, Index drivers, const Workers& workers) {
  const System system(model);
  const Matrix mixing = mixing_of(model);
  const Index shown = model.zones() - drivers;
  const Index sites = model.sites();
  const Index p = longest_lag(model.global);
  const Matrix loadings = model.loadings.leftCols(shown);
  const Matrix recover = solve(cross(loadings, loadings), loadings.transpose());
  Polynomial zonal = polynomial_of(model.global, model.zones(), p, -1);
  zonal[0].setZero();
  for (Matrix& lag : zonal) {
    lag = product(product(mixing, lag).topLeftCorner(shown, shown), recover);
  }

  Varma varma;
  Polynomial local = polynomial_of(model.local, sites, model.local_lags, -1);
  local[0].setIdentity();
  varma.ar = filter_sites(std::move(local), zonal, loadings, p + model.local_lags, workers);

  Index order = p;
  for (Index d = shown; d < model.zones(); ++d) order += longest_lag({model.global[d]});
  Polynomial response = predictive_covariances(system, order, workers);
  Matrix noises = Matrix::Identity(system.size(), system.size());
  system.regular().colour(noises);
  const auto colour = noises.rightCols(model.zones_are_observed() ? 0 : sites);
  varma.noise = outer(product(model.loadings, response[0]), model.loadings);
  if (colour.size() > 0) add_cross(colour, colour, varma.noise);
  const Matrix weigh = solve(varma.noise, model.loadings).transpose();
  for (Matrix& lag : response) lag = product(model.loadings, product(lag, weigh));
  response[0].setIdentity();
  varma.ma = filter_sites(std::move(response), zonal, loadings, order, workers);

  for (Index d = shown; d < model.zones(); ++d) {
    for (Polynomial* side : {&varma.ar, &varma.ma}) {
      apply_autoregression(*side, model.global[d]);
    }
    varma.ma.resize(order + 1);
  }
  return varma;
}

}  // namespace msgm
