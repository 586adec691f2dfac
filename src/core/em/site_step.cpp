#include "core/em/site_step.h"

#include <algorithm>
#include <cmath>

#include "core/em/kernel.h"
#include "core/em/neighbours.h"
#include "core/prox/loading_prox.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

Vector neighbour_weights(const Equation& equation, const Indices& neighbours, Index lags) {
  Vector weights = Vector::Zero(count(neighbours) * lags);
  for (const Term& term : equation) {
    const auto found = std::find(neighbours.begin(), neighbours.end(), term.from);
    if (found != neighbours.end())
      weights[(found - neighbours.begin()) * lags + term.lag - 1] = term.weight;
  }
  return weights;
}

// The Gram matrix of the variables `kept`, and then of the sum that `contrast` weighs.
Matrix with_target(const Matrix& gram, Range kept, const Vector& contrast) {
  const Vector products = product(gram, contrast);
  Matrix result(kept.size() + 1, kept.size() + 1);
  result.topLeftCorner(kept.size(), kept.size()) =
      gram.block(kept.begin, kept.begin, kept.size(), kept.size());
  result.rightCols(1) << products.segment(kept.begin, kept.size()), contrast.dot(products);
  result.bottomRows(1) = result.rightCols(1).transpose().eval();
  return result;
}

double update_site(Index site, const SiteGrams& grams, double rows, const Signals& signals,
                   const SiteRules& rules, Model& model) {
  const Indices& neighbours = rules.neighbours[site];
  Indices zones;
  for (Index k = 0; k < rules.loading_weights.rows(); ++k) {
    if (std::isfinite(rules.loading_weights(k, site))) zones.push_back(k);
  }
  const Index lags = model.local_lags;
  const Range local{0, lags * count(neighbours)};
  const Range zonal{local.end, local.end + count(zones)};
  Matrix gram = grams.of(site, neighbours, zones);
  if (signals.covariances.cols() > 0) {
    gram.block(lags + zonal.begin, lags + zonal.begin, zonal.size(), zonal.size()) +=
        rows * select(signals.covariance_at(0), zones, zones);
  }
  // The own lags follow the other weights exactly, and the squares then include their prior.
  double& noise = model.site_noise[site];
  const Vector ridge = own_lag_ridge(lags);
  const Partialled part(gram, sequence(lags), sequence(zonal.end + 1, lags), noise * ridge);

  const Vector weights = neighbour_weights(model.local[site], neighbours, lags);
  Vector loadings = select(model.loadings.row(site).transpose(), zones);
  Vector contrast(zonal.end + 1);
  contrast << Vector::Zero(local.size()), -loadings, 1;
  double penalty = 0;
  if (local.size() > 0) {
    const auto solution =
        NeighbourRegression(with_target(part.gram, local, contrast), lags, rules.tolerance * rows)
            .solve(rules.neighbour_weights[site] * noise / 2, weights, noise);
    contrast.head(local.size()) = -solution.coefficients;
    penalty = 2 * solution.penalty / noise;
  }
  contrast.segment(zonal.begin, zonal.size()).setZero();
  const Matrix among = with_target(part.gram, zonal, contrast);
  const Vector lambdas = select(rules.loading_weights.col(site), zones);
  loadings =
      solve_loadings(among.topLeftCorner(zonal.size(), zonal.size()),
                     among.rightCols(1).topRows(zonal.size()), lambdas * noise / 2, loadings);
  contrast.segment(zonal.begin, zonal.size()) = -loadings;

  const Vector own = product(part.slopes, contrast);
  model.local[site] = local_equation(site, own, neighbours, -contrast.head(local.size()));
  for (Index k = 0; k < count(zones); ++k) model.loadings(site, zones[k]) = loadings[k];
  const double prior = ridge.dot(own.cwiseAbs2());
  const double squares = contrast.dot(part.gram.lazyProduct(contrast)) - noise * prior;
  if (!rules.fixed_noise && rows > 0) noise = std::max(squares / rows, rules.least_noise[site]);
  return penalty + prior + lambdas.dot(loadings.cwiseAbs());
}

}  // namespace

Equation local_equation(Index site, const VectorView& own, const Indices& neighbours,
                        const VectorView& weights) {
  Equation equation = kernel_terms(site, 1, own);
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0)
      equation.push_back({neighbours[i / own.size()], i % own.size() + 1, weights[i]});
  }
  return equation;
}

double update_sites(const Record& record, const Signals& signals, const SiteRules& rules,
                    Model& model, const Workers& workers) {
  const SiteGrams grams(record, signals.means.leftCols(rules.loading_weights.rows()), workers);
  Vector penalties(model.sites());
  workers.for_each(model.sites(), [&](Index site) {
    penalties[site] = update_site(site, grams, record.usable(site), signals, rules, model);
  });
  return penalties.sum();
}

}  // namespace msgm
