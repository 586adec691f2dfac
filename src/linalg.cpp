#include "bridge.h"
#include "core/base/dense.h"
#include "core/base/kernels.h"
#include "core/series/lagged_products.h"

// [[Rcpp::export(rng = false)]]
std::vector<std::string> cpp_kernel_paths() { return msgm::kernels::available(); }

// [[Rcpp::export(rng = false)]]
void cpp_select_kernels(const std::string& name) { msgm::kernels::select(name); }

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_product(const Rcpp::NumericMatrix& a, const Rcpp::NumericMatrix& b) {
  return msgm::to_matrix(msgm::product(msgm::view(a), msgm::view(b)));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_cross(const Rcpp::NumericMatrix& a, const Rcpp::NumericMatrix& b) {
  return msgm::to_matrix(msgm::cross(msgm::view(a), msgm::view(b)));
}

// The Gram matrix of lags 0 to `max_lag` of `columns`, over the ranges of `rows`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_lagged_products(const Rcpp::NumericMatrix& series,
                                        const Rcpp::IntegerMatrix& rows, int max_lag,
                                        const Rcpp::IntegerVector& columns) {
  const msgm::Indices clique = msgm::from_positions(columns);
  return msgm::to_matrix(
      msgm::LaggedProducts(msgm::view(series), msgm::to_ranges(rows), max_lag, {clique}, {})
          .gram(clique));
}
