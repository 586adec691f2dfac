#include "core/em/local_step.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/em/site_step.h"
#include "core/prox/group_solver.h"

namespace msgm {

namespace {

constexpr double kTolerance = 0.1;  // in log likelihood

// `gram` is of the neighbours' lags, then the target.
GroupSolver::Solution fit_neighbours(const Matrix& gram, Index lags, const Vector& start,
                                     const Vector& lambdas, double tolerance) {
  const Index size = start.size();
  const Vector stretch = Vector::LinSpaced(lags, 1, as_real(lags));  // later lags cost more
  Matrix among = gram.topLeftCorner(size, size);
  // A neighbour that repeats the site's own series has nothing left; keep it from dividing by 0.
  among.diagonal().array() += 1e-7 * gram(size, size) + 1e-12;
  std::vector<KernelProx> groups;
  for (Index first = 0; first < size; first += lags) {
    groups.push_back(KernelProx::standardised(among.block(first, first, lags, lags), stretch));
  }
  return GroupSolver(among, std::move(groups))
      .solve(gram.col(size).head(size), lambdas, start, tolerance);
}

Vector current_weights(const Equation& equation, const Indices& clique, Index lags) {
  Vector weights = Vector::Zero((count(clique) - 1) * lags);
  for (const Term& term : equation) {
    const Index place = std::find(clique.begin(), clique.end(), term.from) - clique.begin();
    if (place > 0) weights[(place - 1) * lags + term.lag - 1] = term.weight;
  }
  return weights;
}

}  // namespace

LocalStep::LocalStep(const Record& record, const std::vector<Indices>& neighbours)
    : record_(record), cliques_(neighbours) {
  for (Index i = 0; i < count(cliques_); ++i) cliques_[i].insert(cliques_[i].begin(), i);
}

// The Gram matrix of the clique's lags 1, 2, ..., then the target y - loadings * zones.
Matrix LocalStep::site_gram(Index site, const Model& model, const MatrixView& zones,
                            const Matrix& with_zones, const Matrix& among_zones) const {
  const Indices& clique = cliques_[site];
  const Index lags = model.local_lags;
  Indices places;
  Indices rows;
  for (Index c = 0; c < count(clique); ++c) {
    for (Index lag = 1; lag <= lags; ++lag) {
      places.push_back(c * (lags + 1) + lag);
      rows.push_back(clique[c] * (lags + 1) + lag);
    }
  }
  places.push_back(0);
  rows.push_back(site * (lags + 1));
  const Index last = count(places) - 1;
  Matrix gram = select(products_->gram(clique), places, places);
  const Vector loadings = model.loadings.row(site);
  const Vector offset = product(select(with_zones, rows), loadings);
  gram.col(last) -= offset;
  gram.row(last) -= offset.transpose();
  gram(last, last) += loadings.dot(among_zones.lazyProduct(loadings));
  if (record_.excluded(site).empty()) return gram;

  const Vector target = record_.values().col(site) - product(zones, loadings);
  Regressors regressors;
  append_lags(regressors, record_.values(), clique, {1, lags + 1});
  regressors.push_back({target.data(), 0});
  return gram - gathered_products(regressors, record_.excluded(site));
}

double LocalStep::run(const MatrixView& zones, double lambda, bool own_scale, Model& model,
                      const Workers& workers) {
  const Index lags = model.local_lags;
  const MatrixView y = record_.values();
  if (!products_ || record_.has_gaps())
    products_.emplace(y, record_.rows(), lags, cliques_, workers);
  Regressors signals;
  append_lags(signals, zones, sequence(zones.cols()), {0, 1});
  const Matrix among_zones = sum_products(signals, signals, record_.rows());
  Matrix with_zones(y.cols() * (lags + 1), zones.cols());
  workers.for_blocks(y.cols(), 16, [&](Range block) {
    Regressors sites;
    append_lags(sites, y, sequence(block.size(), block.begin), {0, lags + 1});
    with_zones.middleRows(block.begin * (lags + 1), count(sites)) =
        sum_products(sites, signals, record_.rows());
  });

  Vector penalties = Vector::Zero(y.cols());
  workers.for_each(y.cols(), [&](Index site) {
    const Indices& clique = cliques_[site];
    const double rows = as_real(record_.usable(site));
    if (rows < as_real(5 * lags + 10)) return;
    const Matrix gram = site_gram(site, model, zones, with_zones, among_zones);
    // A neighbour that was seldom observed with the site needs stronger evidence.
    const Vector guessed = record_.guessed_rows(site, clique).tail(count(clique) - 1) / rows;
    const Vector lambdas = lambda / 2 / (1 - 0.999 * guessed.array());
    const Index size = gram.rows() - lags - 1;
    const Partialled part(gram, sequence(lags), sequence(size + 1, lags),
                          own_scale ? model.site_noise[site] / 4 : 0);
    Vector contrast(size + 1);
    contrast << -current_weights(model.local[site], clique, lags), 1;
    const double variance = std::max(contrast.dot(part.gram.lazyProduct(contrast)) / rows, 1e-12);
    const double unit = own_scale ? variance : 1;
    const auto [weights, penalty] = fit_neighbours(part.gram / unit, lags, -contrast.head(size),
                                                   lambdas, kTolerance * variance / unit);
    penalties[site] = 2 * penalty;
    contrast.head(size) = -weights;
    Equation& equation = model.local[site];
    equation.clear();
    append_kernel(equation, site, product(part.slopes, contrast));
    for (Index c = 1; c < count(clique); ++c) {
      const auto kernel = weights.segment((c - 1) * lags, lags);
      if (!kernel.isZero(0)) append_kernel(equation, clique[c], kernel);
    }
  });
  return penalties.sum();
}

}  // namespace msgm
