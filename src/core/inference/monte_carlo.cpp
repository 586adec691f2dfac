#include "core/inference/monte_carlo.h"

#include <cmath>

#include "core/base/dense.h"

namespace msgm {

namespace {

// Draws stop once standard errors are this accurate, relative to their size, or at the most draws,
// which leave at worst 1 / sqrt(2 * 50) = 10%.
constexpr double kWantedError = 0.05;
constexpr Index kFewestDraws = 3;
constexpr Index kUsualDraws = 8;
constexpr Index kMostDraws = 50;
// A solve that stops early leaves out the slowest modes, which is a bias and not noise. One outage
// can be such a mode by itself, so this bounds the whole residual and not its mean.
constexpr double kDrawResidual = 0.05;
constexpr double kTraceTolerance = 1e-3;

GapSolver::Solution draw_deviation(GapSolver& solver, Draws& noise) {
  return solver.deviation(kDrawResidual / std::sqrt(as_real(solver.size() + 1)), noise);
}

// b' f(H) b for f(x) = log(x) / x in the preconditioner's metric. Its mean is trace log(P^-1 H).
double quadrature(const GapSolver::Solution& solution) {
  const Index size = count(solution.diagonal);
  if (size == 0) return 0;
  Matrix lanczos = Matrix::Zero(size, size);
  for (Index i = 0; i < size; ++i) {
    lanczos(i, i) = solution.diagonal[i];
    if (i > 0) lanczos(i, i - 1) = lanczos(i - 1, i) = solution.beside[i - 1];
  }
  const auto [nodes, vectors] = symmetric_eigen(lanczos);
  const Eigen::ArrayXd weights = vectors.row(0).cwiseAbs2();
  return solution.size * (weights * nodes.array().log() / nodes.array()).sum();
}

}  // namespace

void estimate_gap_variances(GapSolver& solver, Posterior& posterior) {
  const Index gaps = solver.size() - solver.first_gap();
  if (gaps == 0) return;
  const Eigen::ArrayXd base = solver.approximate_variances().tail(gaps);
  Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(gaps);
  Eigen::ArrayXd squares = sums;
  Draws noise(0);
  for (Index draws = 1; draws <= kMostDraws; ++draws) {
    const GapSolver::Solution draw = draw_deviation(solver, noise);
    const Eigen::ArrayXd part = draw.values.cwiseProduct(draw.values - draw.first_guess).tail(gaps);
    sums += part;
    squares += part.square();
    if (draws < kFewestDraws) continue;
    const double n = as_real(draws);
    // The preconditioner conditions on all other series, so the variance is hardly below its own.
    posterior.gap_variances = (base + sums / n).max(base / 2);
    const Eigen::ArrayXd errors = (squares - sums.square() / n) / (n * (n - 1));
    posterior.variance_error =
        std::sqrt((errors / posterior.gap_variances.array().square()).mean()) / 2;
    // Few draws also judge their own error poorly, so they must be further within the bound.
    if (posterior.variance_error <= kWantedError * std::min(n / as_real(kUsualDraws), 1.0)) return;
  }
}

Estimate estimate_log_determinant(GapSolver& solver) {
  Eigen::ArrayXd traces(kUsualDraws);
  Draws noise(0);
  for (Index i = 0; i < kUsualDraws; ++i)
    traces[i] = quadrature(solver.deviation(kTraceTolerance, noise));
  const double variance = (traces - traces.mean()).square().sum() / as_real(kUsualDraws - 1);
  return {solver.approximate_log_determinant() + traces.mean(),
          std::sqrt(variance / as_real(kUsualDraws))};
}

Matrix estimate_state_factor(GapSolver& solver) {
  const Indices places = solver.places(solver.cells());
  Matrix factor(count(places), kMostDraws);
  Draws noise(0);
  for (Index draw = 0; draw < kMostDraws; ++draw) {
    factor.col(draw) = select(draw_deviation(solver, noise).values, places);
  }
  return factor / std::sqrt(as_real(kMostDraws));
}

}  // namespace msgm
