#include "core/analysis/simulation.h"

#include "core/analysis/varma.h"
#include "model_bridge.h"

namespace {

// To x from x lag.
Rcpp::NumericVector to_array(const msgm::Polynomial& lags) {
  Rcpp::NumericVector array(Rcpp::Dimension(lags[0].rows(), lags[0].cols(), lags.size()));
  double* out = array.begin();
  for (const msgm::Matrix& lag : lags) out = std::copy_n(lag.data(), lag.size(), out);
  return array;
}

}  // namespace

// The runs side by side, with the rows of `inputs`.
// [[Rcpp::export]]
Rcpp::NumericMatrix cpp_simulate(const Rcpp::List& model, const Rcpp::NumericMatrix& inputs,
                                 int runs) {
  const msgm::Model core = msgm::model_from(model);
  Rcpp::NumericMatrix records(inputs.nrow(), runs * static_cast<int>(core.sites()));
  msgm::simulate(core, msgm::input_drive(core, msgm::view(inputs)), R::norm_rand,
                 msgm::view(records), msgm::r_workers(1));
  return records;
}

// The response to `inputs`, and to pulses in the first of their rows.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_respond(const Rcpp::List& model, const Rcpp::NumericMatrix& inputs,
                       const Rcpp::NumericVector& zone_pulse,
                       const Rcpp::NumericVector& site_pulse) {
  const msgm::Model core = msgm::model_from(model);
  if (inputs.nrow() < 1 || zone_pulse.size() != core.zones() || site_pulse.size() != core.sites()) {
    Rcpp::stop("The fit does not match its data.");
  }
  msgm::Matrix drive = msgm::input_drive(core, msgm::view(inputs));
  drive.row(0) += msgm::view(zone_pulse);
  const msgm::Response response =
      msgm::respond(core, drive, msgm::view(site_pulse), msgm::r_workers(1));
  return msgm::ListBuilder()
      .add("zones", msgm::to_matrix(response.zones))
      .add("sites", msgm::to_matrix(response.sites))
      .list();
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_varma(const Rcpp::List& model, int drivers, int threads) {
  const msgm::Varma varma =
      msgm::to_varma(msgm::model_from(model), drivers, msgm::r_workers(threads));
  return msgm::ListBuilder()
      .add("ar", to_array(varma.ar))
      .add("ma", to_array(varma.ma))
      .add("noise", msgm::to_matrix(varma.noise))
      .list();
}
