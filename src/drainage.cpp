#include "core/links/drainage.h"

#include "bridge.h"

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_drainage_forest(const Rcpp::NumericMatrix& signals,
                               const Rcpp::NumericMatrix& positions, int max_lag, int threads) {
  const auto given = max_lag == NA_INTEGER ? std::nullopt : std::optional<msgm::Index>(max_lag);
  msgm::Indices from, to;
  std::vector<int> lag;
  for (const auto& link : msgm::drainage_forest(msgm::view(signals), msgm::view(positions), given,
                                                msgm::r_workers(threads))) {
    from.push_back(link.from);
    to.push_back(link.to);
    lag.push_back(static_cast<int>(link.lag));
  }
  return Rcpp::List::create(Rcpp::Named("from") = msgm::to_positions(from),
                            Rcpp::Named("to") = msgm::to_positions(to), Rcpp::Named("lag") = lag);
}
