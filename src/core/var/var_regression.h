#ifndef MSGM_CORE_VAR_VAR_REGRESSION_H
#define MSGM_CORE_VAR_VAR_REGRESSION_H

#include "core/prox/kernel_prox.h"
#include "core/series/lag_graph.h"
#include "core/series/lagged_products.h"

namespace msgm {

// One site's equation: a column of lag weights for each of its sources.
struct VarEquation {
  Indices sources;
  Matrix kernels;
  double intercept = 0;

  Equation terms() const;
};

// Each site's regression on the lags of all sites, from one shared set of lagged cross-products.
// An equation uses those of `rows` where its own site is observed in `raw`. The regressors are
// `filled`, which has no gaps.
class VarRegression {
 public:
  VarRegression(const MatrixView& raw, const MatrixView& filled, Ranges rows, Index lags,
                const Workers& workers);

  Index usable(Index site) const { return total_size(rows_) - total_size(excluded_[site]); }

  // Least squares with an intercept. A site with too few rows for that keeps to its own lags.
  std::vector<VarEquation> plain(const Workers& workers) const;

  // Minimises  squares / 2n + lambda sd sum_j sqrt(sum_l l w[j, l]^2)  over the n usable rows, with
  // j each site, l each lag, and sd the residual deviation under the site's own lags alone.
  VarEquation sparse(Index site, double lambda, double tolerance, VarEquation start) const;
  VarEquation own_lags(Index site) const;

 private:
  Matrix gram(Index site, const Indices& sources) const;
  Regressors regressors(const Indices& sources) const;
  void solve_plain(const Indices& sites, Matrix gram, std::vector<VarEquation>& equations) const;
  VarEquation solve_among(Index site, const Indices& sources, const Matrix& start, double weight,
                          double tolerance) const;
  Indices violators(Index site, const VarEquation& equation, double weight) const;

  MatrixView raw_;
  MatrixView filled_;
  Ranges rows_;
  Index lags_;
  Indices all_;
  LaggedProducts products_;
  std::vector<Ranges> excluded_;
  std::vector<KernelProx> groups_;  // for the equations without gaps
};

// raw - the equation's forecast from `filled` over `rows`, and 0 in gaps and elsewhere.
Vector var_residual(const VarEquation& equation, Index site, const MatrixView& raw,
                    const MatrixView& filled, const Ranges& rows);

}  // namespace msgm

#endif
