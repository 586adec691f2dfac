#include "bridge.h"
#include "core/transport/flow.h"
#include "core/transport/tracer.h"

namespace {

msgm::Matrix field(const Rcpp::List& aquifer, const char* name) {
  return msgm::view(Rcpp::as<Rcpp::NumericMatrix>(aquifer[name]));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_steady_flow(const Rcpp::List& aquifer) {
  const msgm::transport::Flow flow = msgm::transport::steady_flow(
      field(aquifer, "permeability"), field(aquifer, "recharge"), field(aquifer, "drain"));
  return Rcpp::List::create(Rcpp::Named("head") = msgm::to_matrix(flow.head),
                            Rcpp::Named("east") = msgm::to_matrix(flow.east),
                            Rcpp::Named("north") = msgm::to_matrix(flow.north),
                            Rcpp::Named("drained") = msgm::to_matrix(flow.drained));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_run_tracer(const Rcpp::List& aquifer, const Rcpp::NumericMatrix& loads,
                          const Rcpp::IntegerVector& observed) {
  const msgm::transport::Aquifer medium{
      field(aquifer, "volume"),
      field(aquifer, "dispersion"),
      {field(aquifer, "head"), field(aquifer, "east"), field(aquifer, "north"),
       field(aquifer, "drained")},
      msgm::from_positions(Rcpp::as<Rcpp::IntegerVector>(aquifer["source"]))};
  const msgm::transport::TracerRun run = msgm::transport::run_tracer(
      medium, msgm::view(loads), msgm::from_positions(observed), msgm::r_workers(1));
  return Rcpp::List::create(Rcpp::Named("concentration") = msgm::to_matrix(run.concentration),
                            Rcpp::Named("drained") = run.drained,
                            Rcpp::Named("stored") = run.stored);
}
