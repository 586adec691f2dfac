#include "core/em/same_time_step.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

namespace {

constexpr Index kMostSources = 15;
constexpr double kRidge = 60;
constexpr Index kMostRows = 20000;
constexpr Index kMostCells = 15'000'000;

struct Residuals {
  Matrix values;
  std::vector<Ranges> unknown;
};

// Regresses one site on its sources, and returns the share of its variance that they leave.
double regress(const Residuals& residuals, const Signals& signals, Index site, Indices columns,
               Model& model) {
  const Index size = count(columns);
  columns.push_back(site);
  Regressors regressors;
  append_lags(regressors, residuals.values, columns, {0, 1});
  const double rows = as_real(residuals.values.rows() - total_size(residuals.unknown[site]));
  if (rows < 20) return 1;
  const Matrix loadings = select(model.loadings, columns);
  const Matrix gram = sum_products(regressors, regressors, {{0, residuals.values.rows()}}) -
                      gathered_products(regressors, residuals.unknown[site]) +
                      rows * outer(product(loadings, signals.covariance_at(0)), loadings);
  if (!(gram(size, size) > 0)) return 1;
  // A ridge from a prior that gives each source a small part in the site, relative to the rest.
  Vector weights;
  double left = 1;
  for (int pass = 0; pass < 2; ++pass) {
    Matrix among = gram.topLeftCorner(size, size);
    among.diagonal() *= 1 + left * kRidge / rows;
    among.diagonal().array() += 1e-9 * gram(size, size);
    weights = solve(among, gram.col(size).head(size));
    left = std::max(1 - weights.dot(gram.col(size).head(size)) / gram(size, size), 1e-4);
  }
  model.same_time[site].clear();
  for (Index j = 0; j < size; ++j) model.same_time[site].push_back({columns[j], 0, weights[j]});
  return std::min(left * (1 + as_real(size) / rows), 1.0);
}

}  // namespace

void fit_same_time(const Record& record, const Signals& signals,
                   const std::vector<Indices>& neighbours, Model& model, const Workers& workers) {
  const Ranges rows =
      spread_sample(record.rows(), std::clamp<Index>(kMostCells / model.sites(), 500, kMostRows));
  Residuals residuals{Matrix(total_size(rows), model.sites()), std::vector<Ranges>(model.sites())};
  workers.for_each(model.sites(), [&](Index site) {
    residuals.values.col(site) = packed_residual(model, site, record.values(), signals.zones, rows);
    if (record.excluded(site).empty()) return;
    const Vector usable = pack(record.usable_mask(site), rows);
    for (Index t = 0; t < usable.size(); ++t) {
      if (usable[t] == 0) extend(residuals.unknown[site], {t, t + 1});
    }
  });
  // A residual that a gap hides is guessed from its own sources, so those must come first.
  const Workers team{record.has_gaps() ? 1 : workers.threads, workers.poll};
  team.for_each(model.sites(), [&](Index site) {
    Indices sources;
    for (const Index other : neighbours[site]) {
      if (other < site && count(sources) < kMostSources) sources.push_back(other);
    }
    if (!sources.empty())
      model.site_noise[site] *= regress(residuals, signals, site, sources, model);
    for (const Range& range : residuals.unknown[site]) {
      auto guess = residuals.values.col(site).segment(range.begin, range.size());
      guess.setZero();
      add_terms(model.same_time[site], residuals.values, range, 1, guess.data());
    }
  });
}

}  // namespace msgm
