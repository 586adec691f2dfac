#include <cmath>

#include "core/analysis/reconstruction.h"
#include "core/model/stability.h"
#include "core/var/var.h"
#include "model_bridge.h"

// `lambda` is NA to choose it.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_var(const Rcpp::NumericMatrix& z, const Rcpp::IntegerMatrix& segments, int lags,
                       double lambda, double tolerance, int threads) {
  const msgm::VarSettings settings{lags, std::isnan(lambda) ? std::nullopt : std::optional(lambda),
                                   tolerance, msgm::r_workers(threads)};
  const msgm::VarFit fit = msgm::fit_var(msgm::view(z), msgm::to_ranges(segments), settings);
  return msgm::ListBuilder()
      .add("model", msgm::to_list(fit.model))
      .add("intercepts", msgm::to_vector(fit.intercepts))
      .add("lambda", Rcpp::wrap(fit.lambda))
      .list();
}

// [[Rcpp::export(rng = false)]]
double cpp_local_radius(const Rcpp::List& model, int threads) {
  const msgm::Model core = msgm::model_from(model);
  return msgm::spectral_radius(core.local, 8 + core.local_lags, msgm::r_workers(threads));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_reconstruct(const Rcpp::List& model, const Rcpp::NumericMatrix& z,
                           const Rcpp::NumericMatrix& inputs, double tolerance,
                           int most_iterations) {
  const msgm::Model core = msgm::model_from(model);
  if (z.ncol() != core.sites() || inputs.nrow() != z.nrow()) {
    Rcpp::stop("The fit does not match its data.");
  }
  const msgm::Reconstruction result =
      msgm::reconstruct(core, msgm::view(z), msgm::input_drive(core, msgm::view(inputs)), tolerance,
                        most_iterations, msgm::r_workers(1));
  return msgm::ListBuilder()
      .add("sites", msgm::to_matrix(result.sites))
      .add("zones", msgm::to_matrix(result.zones))
      .add("iterations", Rcpp::wrap(static_cast<int>(result.iterations)))
      .add("constraint", Rcpp::wrap(result.constraint))
      .add("optimality", Rcpp::wrap(result.optimality))
      .add("converged", Rcpp::wrap(result.converged))
      .list();
}
