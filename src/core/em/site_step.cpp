#include "core/em/site_step.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/prox/loading_prox.h"

namespace msgm {

namespace {

constexpr Index kSitesPerTask = 8;

Equation neighbour_terms(const Equation& equation, Index site) {
  Equation terms;
  std::copy_if(equation.begin(), equation.end(), std::back_inserter(terms),
               [&](const Term& term) { return term.from != site; });
  return terms;
}

Indices allowed_zones(const MatrixView& weights) {
  Indices zones;
  for (Index k = 0; k < weights.rows(); ++k) {
    if (std::isfinite(weights.row(k).minCoeff())) zones.push_back(k);
  }
  return zones;
}

// `gram` is of the site's target, its own lags and the zones. Returns the residual sum of squares.
double fit_site(const SiteStep& step, const Matrix& gram, const Indices& zones, Index site,
                Model& model) {
  const Index lags = model.local_lags;
  const Index size = count(zones);
  const double noise = model.site_noise[site];
  Indices rest = sequence(size, lags + 1);
  rest.push_back(0);
  const Partialled part(gram, sequence(lags, 1), rest, step.estimate_noise ? noise / 4 : 0);
  const Vector loadings =
      solve_loadings(part.gram.topLeftCorner(size, size), part.gram.col(size).head(size),
                     select(step.weights.col(site), zones) * noise / 2,
                     select(model.loadings.row(site).transpose(), zones));
  Vector contrast(size + 1);
  contrast << -loadings, 1;
  model.loadings.row(site).setZero();
  for (Index k = 0; k < size; ++k) model.loadings(site, zones[k]) = loadings[k];
  Equation equation;
  append_kernel(equation, site, product(part.slopes, contrast));
  for (const Term& term : neighbour_terms(model.local[site], site)) equation.push_back(term);
  model.local[site] = equation;
  return std::max(contrast.dot(part.gram.lazyProduct(contrast)), 0.0);
}

}  // namespace

Partialled::Partialled(const Matrix& gram, const Indices& fixed, const Indices& rest, double ridge)
    : gram(select(gram, rest, rest)) {
  Matrix among_fixed = select(gram, fixed, fixed);
  among_fixed.diagonal().array() += ridge;
  const Matrix shared = select(gram, rest, fixed);
  slopes = solve(among_fixed, shared.transpose());
  add_product(shared, -slopes, this->gram);
}

Partialled autoregress(const VectorView& series, Index lags, const Ranges& rows) {
  Regressors regressors;
  for (Index lag = 0; lag <= lags; ++lag) regressors.push_back({series.data(), lag});
  return {sum_products(regressors, regressors, rows), sequence(lags, 1), {0}, 1e-9};
}

void append_kernel(Equation& equation, Index from, const VectorView& kernel) {
  for (Index i = 0; i < kernel.size(); ++i) equation.push_back({from, i + 1, kernel[i]});
}

double SiteStep::run(const Record& record, const Signals& signals, Model& model,
                     const Workers& workers) const {
  const MatrixView y = record.values();
  const Index own_size = model.local_lags + 1;
  Regressors every_zone;
  append_lags(every_zone, signals.zones, sequence(weights.rows()), {0, 1});
  const Matrix among_zones = sum_products(every_zone, every_zone, record.rows());
  Vector squares(model.sites());
  workers.for_blocks(model.sites(), kSitesPerTask, [&](Range block) {
    std::vector<Vector> targets(block.size());
    Regressors own;
    for (Index i = block.begin; i < block.end; ++i) {
      const Equation neighbours = neighbour_terms(model.local[i], i);
      append_lags(own, y, {i}, {0, own_size});
      if (neighbours.empty()) continue;
      Vector& target = targets[i - block.begin] = y.col(i);
      for (const Range& rows : record.rows())
        add_terms(neighbours, y, rows, -1, &target[rows.begin]);
      own[count(own) - own_size] = {target.data(), 0};
    }
    const Indices near = allowed_zones(weights.middleCols(block.begin, block.size()));
    Regressors near_zones;
    append_lags(near_zones, signals.zones, near, {0, 1});
    Matrix with_zones(count(own), weights.rows());
    const Matrix sums = sum_products(own, near_zones, record.rows());
    for (Index k = 0; k < count(near); ++k) with_zones.col(near[k]) = sums.col(k);

    for (Index i = block.begin; i < block.end; ++i) {
      const Index first = (i - block.begin) * own_size;
      const Indices zones = allowed_zones(weights.col(i));
      const Index size = count(zones);
      Regressors regressors(own.begin() + first, own.begin() + first + own_size);
      Matrix gram(own_size + size, own_size + size);
      gram.topLeftCorner(own_size, own_size) = sum_products(regressors, regressors, record.rows());
      const Matrix mixed = select(with_zones, sequence(own_size, first), zones);
      gram.topRightCorner(own_size, size) = mixed;
      gram.bottomLeftCorner(size, own_size) = mixed.transpose();
      const double rows = as_real(record.usable(i));
      gram.bottomRightCorner(size, size) =
          select(among_zones, zones, zones) + rows * select(signals.covariance_at(0), zones, zones);
      append_lags(regressors, signals.zones, zones, {0, 1});
      gram -= gathered_products(regressors, record.excluded(i));
      squares[i] = fit_site(*this, gram, zones, i, model);
      // One imagined row of pure noise keeps a rarely observed site from looking exact.
      const double imagined = 1 / (1 + rows * rows / 100);
      if (estimate_noise) {
        model.site_noise[i] = std::max((squares[i] + imagined) / (rows + imagined), least_noise[i]);
      }
      squares[i] /= std::max(rows, 1.0);
    }
  });
  return squares.mean();
}

double SiteStep::penalty(const Model& model) const {
  const Matrix sizes = model.loadings.leftCols(weights.rows()).transpose().cwiseAbs();
  return (sizes.array() > 0).select(weights.cwiseProduct(sizes), 0).sum();
}

}  // namespace msgm
