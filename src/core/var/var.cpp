#include "core/var/var.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/dense.h"
#include "core/series/autoregression.h"
#include "core/var/var_regression.h"

namespace msgm {

namespace {

constexpr Index kProbes = 24;
constexpr int kMostLambdas = 13;
constexpr double kLambdaRatio = 0.6;

using Equations = std::vector<VarEquation>;

// Forecasts each gap by its equation or, lacking that or a full past, by its site's persistence.
Matrix fill_forwards(const MatrixView& y, const Ranges& segments, const Vector& persistence,
                     const Equations& equations) {
  Matrix filled = zeroed(y);
  const double limit = filled.cwiseAbs().maxCoeff();
  const auto forecast = [&](Index t, Index site, Index rows_before) {
    if (equations.empty() || rows_before < equations[site].kernels.rows()) {
      return persistence[site] * filled(t - 1, site);
    }
    const auto& [sources, kernels, intercept] = equations[site];
    double sum = intercept;
    for (Index j = 0; j < kernels.cols(); ++j) {
      for (Index i = 0; i < kernels.rows(); ++i)
        sum += kernels(i, j) * filled(t - 1 - i, sources[j]);
    }
    return std::clamp(sum, -limit, limit);
  };
  for (const Range& segment : segments) {
    for (Index t = segment.begin + 1; t < segment.end; ++t) {
      for (Index site = 0; site < y.cols(); ++site) {
        if (std::isnan(y(t, site))) filled(t, site) = forecast(t, site, t - segment.begin);
      }
    }
  }
  return filled;
}

// The first `size` of the rows, and the rest.
std::pair<Ranges, Ranges> split_rows(const Ranges& rows, Index size) {
  std::pair<Ranges, Ranges> parts;
  for (const Range& range : rows) {
    const Index cut = range.begin + std::clamp<Index>(size, 0, range.size());
    if (cut > range.begin) parts.first.push_back({range.begin, cut});
    if (cut < range.end) parts.second.push_back({cut, range.end});
    size -= range.size();
  }
  return parts;
}

// Lowers lambda while that improves the forecasts of a sample of sites in the last fifth of rows.
double choose_lambda(const MatrixView& y, const MatrixView& filled, const Ranges& rows,
                     const VarSettings& settings) {
  const auto parts = split_rows(rows, total_size(rows) * 4 / 5);
  const VarRegression regression(y, filled, parts.first, settings.lags, settings.workers);
  const Index probes = std::min(kProbes, y.cols());
  Equations equations(probes);
  Vector scores(probes);
  double lambda = 5 / std::sqrt(as_real(total_size(parts.first)));
  double best = lambda;
  double least = kInfinity;
  for (int step = 0; step < kMostLambdas; ++step, lambda *= kLambdaRatio) {
    settings.workers.for_each(probes, [&](Index probe) {
      const Index site = (2 * probe + 1) * y.cols() / (2 * probes);
      equations[probe] = regression.sparse(site, lambda, settings.tolerance, equations[probe]);
      const Vector errors = var_residual(equations[probe], site, y, filled, parts.second);
      scores[probe] = std::log(errors.squaredNorm() + 1e-12);
    });
    // The first rise may be chance, while most links are still out.
    if (step > 2 && scores.mean() > least + 5e-4) break;
    if (scores.mean() >= least - 1e-4) continue;
    least = scores.mean();
    best = lambda;
  }
  return best;
}

// The residuals' covariance, with its correlations shrunk as the sites near the rows in number,
// as a chain of same-time regressions.
void set_noise(const Matrix& residuals, const Vector& degrees, Index rows, Model& model,
               const Workers& workers) {
  const Vector unit = degrees.cwiseMax(1).cwiseSqrt().cwiseInverse();
  Matrix covariance = unit.asDiagonal() * cross(residuals, residuals, workers) * unit.asDiagonal();
  const Vector variances = (degrees.array() < 1).select(1, covariance.diagonal().cwiseMax(1e-12));
  covariance *= as_real(rows) / as_real(rows + residuals.cols());
  covariance.diagonal() = variances;
  NoiseChain chain(covariance);
  model.same_time = std::move(chain.same_time);
  model.site_noise = std::move(chain.variances);
}

void write_fit(const Equations& equations, const MatrixView& y, const MatrixView& filled,
               const Ranges& rows, const Workers& workers, VarFit& fit) {
  Matrix residuals(y.rows(), y.cols());
  Vector degrees(y.cols());
  fit.model.local.resize(y.cols());
  fit.model.loadings.resize(y.cols(), 0);
  fit.intercepts.resize(y.cols());
  workers.for_each(y.cols(), [&](Index site) {
    const VarEquation& equation = equations[site];
    fit.model.local[site] = equation.terms();
    fit.intercepts[site] = equation.intercept;
    residuals.col(site) = var_residual(equation, site, y, filled, rows);
    // A shrunken kernel spends about one degree of freedom.
    const Index spent = fit.lambda == 0 ? equation.kernels.size() + 1 : equation.kernels.cols();
    degrees[site] = -as_real(spent);
    for (const Range& range : rows) {
      degrees[site] +=
          as_real((!y.col(site).segment(range.begin, range.size()).array().isNaN()).count());
    }
  });
  set_noise(residuals, degrees, total_size(rows), fit.model, workers);
}

}  // namespace

VarFit fit_var(const MatrixView& y, const Ranges& segments, const VarSettings& settings) {
  Ranges rows;
  bool gaps = false;
  for (const Range& segment : segments) {
    if (segment.size() > settings.lags)
      rows.push_back({segment.begin + settings.lags, segment.end});
    gaps = gaps || std::isnan(y.middleRows(segment.begin, segment.size()).sum());
  }
  VarFit fit;
  fit.model.local_lags = settings.lags;
  fit.model.persistence = lag_one_correlations(y, settings.workers);
  Matrix filled = fill_forwards(y, segments, fit.model.persistence, {});
  fit.lambda = settings.lambda ? *settings.lambda : choose_lambda(y, filled, rows, settings);
  Equations equations(y.cols());
  for (int round = 0; round < (gaps ? 2 : 1); ++round) {
    if (round > 0) filled = fill_forwards(y, segments, fit.model.persistence, equations);
    const VarRegression regression(y, filled, rows, settings.lags, settings.workers);
    if (fit.lambda == 0) {
      equations = regression.plain(settings.workers);
      continue;
    }
    settings.workers.for_each(y.cols(), [&](Index site) {
      equations[site] = regression.sparse(site, fit.lambda, settings.tolerance, equations[site]);
    });
  }
  write_fit(equations, y, filled, rows, settings.workers, fit);
  return fit;
}

}  // namespace msgm
