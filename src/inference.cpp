#include "core/inference/forecast.h"
#include "core/inference/steady_covariance.h"
#include "model_bridge.h"

namespace {

using msgm::Index;
using msgm::Matrix;

// `z` and `inputs` are standardised, and the inputs cover at least the rows of `z`.
struct Request {
  Request(const Rcpp::List& list, const Rcpp::NumericMatrix& z, const Rcpp::NumericMatrix& inputs,
          int threads)
      : model(msgm::model_from(list)),
        system(model),
        y(msgm::view(z)),
        drive(msgm::input_drive(model, msgm::view(inputs))),
        workers(msgm::r_workers(threads)) {
    if (y.cols() != model.sites() || drive.rows() < y.rows())
      Rcpp::stop("The fit does not match its data.");
  }

  msgm::Problem problem(Index rows) const { return {system, y.topRows(rows), drive, workers}; }

  msgm::Model model;
  msgm::System system;
  Eigen::Map<Matrix> y;
  Matrix drive;
  msgm::Workers workers;
};

msgm::Route route_named(const std::string& name) {
  if (name == "quickest") return msgm::Route::quickest;
  return name == "filter" ? msgm::Route::filter : msgm::Route::iterative;
}

}  // namespace

// The bytes that each way of inference needs.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_inference_bytes(const Rcpp::List& model, const Rcpp::NumericMatrix& z) {
  const msgm::Needs needs =
      msgm::memory_needs(msgm::System(msgm::model_from(model)), msgm::view(z));
  return msgm::ListBuilder()
      .add("filter", Rcpp::wrap(needs.filter))
      .add("smoother", Rcpp::wrap(needs.smoother))
      .add("iterative", Rcpp::wrap(needs.iterative))
      .list();
}

// The `gaps` come in the order of which(is.na(z)).
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_smooth(const Rcpp::List& model, const Rcpp::NumericMatrix& z,
                      const Rcpp::NumericMatrix& inputs, bool variances, int threads,
                      int most_doubles = 30000000, const std::string& route = "quickest") {
  const Request request(model, z, inputs, threads);
  const msgm::Problem problem = request.problem(z.nrow());
  const msgm::Posterior posterior =
      msgm::posterior(problem, route_named(route), {variances, msgm::kExactlySteady, most_doubles});
  return msgm::ListBuilder()
      .add("zones", msgm::to_matrix(msgm::zone_signals(problem, posterior)))
      .add("gaps", msgm::to_vector(posterior.gaps))
      .add("gap_variances", msgm::to_vector(posterior.gap_variances))
      .add("variance_error", Rcpp::wrap(posterior.variance_error))
      .list();
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_steady_covariance(const Rcpp::List& model,
                                          const Rcpp::NumericMatrix& information, int max_lag) {
  return msgm::to_matrix(
      msgm::steady_covariance(msgm::model_from(model), msgm::view(information), max_lag, {}));
}

// -2 log likelihood, without log(2 pi) for each observed value, and its Monte Carlo error.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_deviance(const Rcpp::List& model, const Rcpp::NumericMatrix& z,
                                 const Rcpp::NumericMatrix& inputs, int threads,
                                 const std::string& route = "quickest") {
  const Request request(model, z, inputs, threads);
  const msgm::Estimate deviance = msgm::deviance(request.problem(z.nrow()), route_named(route));
  return {deviance.value, deviance.error};
}

// Forecasts `first_step` to `last_step` rows ahead from the origins that use `first_origin` to
// `last_origin` rows of `z`: `means` is origin x site x step. `variances` is step x site, for steps
// 1 to `last_step` from the last origin.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_forecast(const Rcpp::List& model, const Rcpp::NumericMatrix& z,
                        const Rcpp::NumericMatrix& inputs, int first_origin, int last_origin,
                        int first_step, int last_step, bool variances, int threads,
                        const std::string& route = "quickest") {
  if (first_origin < 0 || first_origin > last_origin || last_origin > z.nrow() || first_step < 1 ||
      first_step > last_step) {
    Rcpp::stop("The forecasts asked for lie outside the record.");
  }
  const Request request(model, z, inputs, threads);
  const msgm::Range origins{first_origin, last_origin + 1};
  Rcpp::NumericVector means(Rcpp::Dimension(origins.size(), z.ncol(), last_step - first_step + 1));
  Eigen::Map<Matrix> table(means.begin(), origins.size(), means.size() / origins.size());
  const Matrix spread = msgm::forecast(
      request.problem(last_origin), first_origin, last_step, variances,
      [&](msgm::Range batch, Index step, const Matrix& values) {
        if (step < first_step) return;
        table.block(batch.begin - origins.begin, (step - first_step) * values.cols(), batch.size(),
                    values.cols()) = values;
      },
      route_named(route));
  return msgm::ListBuilder().add("means", means).add("variances", msgm::to_matrix(spread)).list();
}
