#include "core/var/var_regression.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/dense.h"
#include "core/prox/group_solver.h"

namespace msgm {

namespace {

constexpr int kMostRounds = 50;
constexpr Index kLeastNewcomers = 8;

Vector lag_weights(Index lags) { return Vector::LinSpaced(lags, 1, as_real(lags)); }

KernelProx lag_group(const MatrixView& gram) {
  return {gram, Matrix(lag_weights(gram.rows()).asDiagonal()), Bounds{}};
}

// Keeps collinear series from dividing by 0.
Matrix lifted(Matrix gram, const Ranges& rows) {
  gram.diagonal().array() += 1e-10 * as_real(total_size(rows) + 1);
  return gram;
}

// The places of lags 1, 2, ... in a Gram matrix that holds lag 0 too.
Indices past_places(Index sources, Index lags) {
  Indices places;
  for (Index place = 0; place < sources * (lags + 1); ++place) {
    if (place % (lags + 1) > 0) places.push_back(place);
  }
  return places;
}

// The site's own kernel, which comes first, always stays.
VarEquation without_zeros(const Indices& sources, const Matrix& kernels) {
  Indices kept;
  VarEquation equation;
  for (Index j = 0; j < count(sources); ++j) {
    if (j > 0 && kernels.col(j).isZero(0)) continue;
    kept.push_back(j);
    equation.sources.push_back(sources[j]);
  }
  equation.kernels = select_columns(kernels, kept);
  return equation;
}

}  // namespace

Equation VarEquation::terms() const {
  Equation equation;
  for (Index j = 0; j < count(sources); ++j) {
    for (Index i = 0; i < kernels.rows(); ++i)
      equation.push_back({sources[j], i + 1, kernels(i, j)});
  }
  return equation;
}

Vector var_residual(const VarEquation& equation, Index site, const MatrixView& raw,
                    const MatrixView& filled, const Ranges& rows) {
  const Equation terms = equation.terms();
  Vector residual = Vector::Zero(raw.rows());
  for (const Range& range : rows) {
    residual.segment(range.begin, range.size()) =
        raw.col(site).segment(range.begin, range.size()).array() - equation.intercept;
    add_terms(terms, filled, range, -1, &residual[range.begin]);
  }
  return zeroed(residual);
}

VarRegression::VarRegression(const MatrixView& raw, const MatrixView& filled, Ranges rows,
                             Index lags, const Workers& workers)
    : raw_(raw),
      filled_(filled),
      rows_(std::move(rows)),
      lags_(lags),
      all_(sequence(raw.cols())),
      products_(filled, rows_, lags, {all_}, workers),
      excluded_(raw.cols()) {
  const Indices past = past_places(1, lags);
  for (const Index site : all_) {
    for (const Range& range : rows_) {
      for (Index t = range.begin; t < range.end; ++t) {
        if (std::isnan(raw(t, site))) extend(excluded_[site], {t, t + 1});
      }
    }
    groups_.push_back(lag_group(lifted(select(products_.gram({site}), past, past), rows_)));
  }
}

Regressors VarRegression::regressors(const Indices& sources) const {
  Regressors lagged;
  append_lags(lagged, filled_, sources, {0, lags_ + 1});
  return lagged;
}

Matrix VarRegression::gram(Index site, const Indices& sources) const {
  Matrix sums = products_.gram(sources);
  if (!excluded_[site].empty()) sums -= gathered_products(regressors(sources), excluded_[site]);
  return sums;
}

// `sites` have the same usable rows, and `gram` is over those.
void VarRegression::solve_plain(const Indices& sites, Matrix gram,
                                std::vector<VarEquation>& equations) const {
  const Vector ones = Vector::Ones(raw_.rows());
  const Regressors constant{{ones.data(), 0}};
  const double rows = as_real(usable(sites[0]));
  const Matrix means = (sum_products(regressors(all_), constant, rows_) -
                        sum_products(regressors(all_), constant, excluded_[sites[0]])) /
                       rows;
  add_outer(means, -rows * means, gram);
  const Indices past = past_places(count(all_), lags_);
  Indices targets;
  for (const Index site : sites) targets.push_back(site * (lags_ + 1));
  const Matrix scores = select(gram, past, targets);
  gram = select(gram, past, past);
  gram.diagonal().array() += 1e-13 * rows;  // settles exactly collinear series
  const Matrix slopes = solve(gram, scores);
  const Matrix intercepts = select(means, targets) - cross(slopes, select(means, past));
  for (Index j = 0; j < count(sites); ++j) {
    equations[sites[j]] = {all_, Eigen::Map<const Matrix>(slopes.col(j).data(), lags_, count(all_)),
                           intercepts(j, 0)};
  }
}

std::vector<VarEquation> VarRegression::plain(const Workers& workers) const {
  std::vector<VarEquation> equations(all_.size());
  std::vector<Indices> batches(1);  // the sites without gaps share one factorisation
  for (const Index site : all_) {
    if (usable(site) <= count(all_) * lags_ + 1) {
      equations[site] = own_lags(site);
    } else if (excluded_[site].empty()) {
      batches[0].push_back(site);
    } else {
      batches.push_back({site});
    }
  }
  workers.for_each(count(batches), [&](Index b) {
    if (!batches[b].empty()) solve_plain(batches[b], gram(batches[b][0], all_), equations);
  });
  return equations;
}

VarEquation VarRegression::own_lags(Index site) const {
  const Matrix sums = gram(site, {site});
  const Index lags = std::min(lags_, usable(site) / 3);
  const Matrix past = lifted(sums.block(1, 1, lags, lags), rows_);
  VarEquation equation{{site}, Matrix::Zero(lags_, 1)};
  equation.kernels.topRows(lags) = solve(past, sums.block(1, 0, lags, 1));
  return equation;
}

// The sites outside the equation that would enter it, the strongest few.
Indices VarRegression::violators(Index site, const VarEquation& equation, double weight) const {
  const Vector residual = var_residual(equation, site, raw_, filled_, rows_);
  Regressors past;
  append_lags(past, filled_, all_, {1, lags_ + 1});
  const Matrix scores = sum_products(past, {{residual.data(), 0}}, rows_).cwiseAbs2();
  Vector pull = cross(Eigen::Map<const Matrix>(scores.data(), lags_, count(all_)),
                      lag_weights(lags_).cwiseInverse());
  for (const Index source : equation.sources) pull[source] = 0;
  Indices found;
  const Index most = std::max(kLeastNewcomers, count(equation.sources));
  for (Index best = 0; count(found) < most && pull.maxCoeff(&best) > weight * weight;) {
    found.push_back(best);
    pull[best] = 0;
  }
  return found;
}

// `start` has the kernels of the first few sources.
VarEquation VarRegression::solve_among(Index site, const Indices& sources, const Matrix& start,
                                       double weight, double tolerance) const {
  const Matrix sums = gram(site, sources);
  const Indices past = past_places(count(sources), lags_);
  const Matrix among = lifted(select(sums, past, past), rows_);
  std::vector<KernelProx> groups;
  for (Index j = 0; j < count(sources); ++j) {
    groups.push_back(excluded_[site].empty()
                         ? groups_[sources[j]]
                         : lag_group(among.block(j * lags_, j * lags_, lags_, lags_)));
  }
  const Vector weights = Vector::Constant(count(sources), weight);
  Vector kernels = Vector::Zero(count(past));
  std::copy_n(start.data(), start.size(), kernels.data());
  kernels = GroupSolver(among, std::move(groups))
                .solve(select(sums, past, {0}), weights, kernels, tolerance)
                .coefficients;
  return without_zeros(sources, Eigen::Map<Matrix>(kernels.data(), lags_, count(sources)));
}

// Solves on a working set of sources, and widens it until no other source would enter by more than
// the solver's own error.
VarEquation VarRegression::sparse(Index site, double lambda, double tolerance,
                                  VarEquation start) const {
  VarEquation own = own_lags(site);
  if (usable(site) < 3 * lags_ + 3) return own;
  const double squares = var_residual(own, site, raw_, filled_, rows_).squaredNorm();
  const double rows = as_real(usable(site));
  const double weight = lambda * std::sqrt(rows * squares + 1e-12 * rows * rows);
  VarEquation equation = start.sources.empty() ? std::move(own) : std::move(start);
  Indices tried;
  for (int round = 0; round < kMostRounds; ++round) {
    const Indices newcomers = violators(site, equation, weight * (1 + 10 * std::sqrt(tolerance)));
    const bool seen = std::all_of(newcomers.begin(), newcomers.end(), [&](Index source) {
      return std::find(tried.begin(), tried.end(), source) != tried.end();
    });
    if (seen && round > 0) break;
    tried = equation.sources;
    tried.insert(tried.end(), newcomers.begin(), newcomers.end());
    equation = solve_among(site, tried, equation.kernels, weight, tolerance * squares / 2);
  }
  return equation;
}

}  // namespace msgm
