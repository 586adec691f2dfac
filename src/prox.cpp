#include "bridge.h"
#include "core/prox/group_solver.h"
#include "core/prox/loading_prox.h"

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_loading_prox(const Rcpp::NumericVector& point,
                                     const Rcpp::NumericVector& weights) {
  return msgm::to_vector(msgm::loading_prox(msgm::view(point), msgm::view(weights)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_solve_loadings(const Rcpp::NumericMatrix& gram,
                                       const Rcpp::NumericVector& score,
                                       const Rcpp::NumericVector& weights) {
  return msgm::to_vector(msgm::solve_loadings(
      msgm::view(gram), msgm::view(score), msgm::view(weights), msgm::Vector::Zero(score.size())));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_shape_penalty(int lags, double mu, double gamma) {
  return msgm::to_matrix(msgm::shape_penalty({1, lags + 1}, mu, gamma));
}

// Kernels of equal length that share one `penalty`, a `lambda` and `bounds` on each sum.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_solve_kernels(const Rcpp::NumericMatrix& gram,
                                      const Rcpp::NumericVector& score,
                                      const Rcpp::NumericMatrix& penalty, double lambda,
                                      const Rcpp::NumericVector& bounds) {
  const msgm::Index size = penalty.nrow();
  std::vector<msgm::KernelProx> groups;
  for (msgm::Index first = 0; first < score.size(); first += size) {
    groups.emplace_back(msgm::view(gram).block(first, first, size, size), msgm::view(penalty),
                        msgm::Bounds{bounds[0], bounds[1]});
  }
  const msgm::GroupSolver solver(msgm::view(gram), groups);
  return msgm::to_vector(solver
                             .solve(msgm::view(score),
                                    msgm::Vector::Constant(msgm::count(groups), lambda),
                                    msgm::Vector::Zero(score.size()), 1e-15)
                             .coefficients);
}
