#include "core/series/mean_model.h"

#include "bridge.h"
#include "core/series/cycles.h"

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_summarise_sites(const Rcpp::NumericMatrix& values, int threads) {
  const msgm::SiteSummary summary =
      msgm::summarise_sites(msgm::view(values), msgm::r_workers(threads));
  return Rcpp::List::create(Rcpp::Named("observed") = msgm::to_vector(summary.observed),
                            Rcpp::Named("centre") = msgm::to_vector(summary.centre),
                            Rcpp::Named("scale") = msgm::to_vector(summary.scale),
                            Rcpp::Named("key") = msgm::to_vector(summary.key));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_standardise(const Rcpp::NumericMatrix& values, const Rcpp::List& scaling,
                                    const Rcpp::NumericMatrix& waves, int threads) {
  const msgm::Indices columns = msgm::from_positions(scaling["columns"]);
  for (const msgm::Index column : columns) {
    if (column < 0 || column >= values.ncol()) Rcpp::stop("The fit does not match its data.");
  }
  Rcpp::NumericMatrix z = Rcpp::no_init(values.nrow(), static_cast<int>(columns.size()));
  msgm::standardise(msgm::view(values), columns, msgm::vector_of(scaling, "centre"),
                    msgm::vector_of(scaling, "scale"), msgm::view(waves),
                    msgm::matrix_of(scaling, "amplitudes"), msgm::view(z),
                    msgm::r_workers(threads));
  return z;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_waves(const Rcpp::NumericMatrix& data, const Rcpp::List& scaling,
                         const Rcpp::NumericMatrix& waves, const Rcpp::IntegerMatrix& batches,
                         int threads) {
  const auto [values, variances] =
      msgm::fit_waves(msgm::view(data), msgm::from_positions(scaling["columns"]),
                      msgm::vector_of(scaling, "centre"), msgm::vector_of(scaling, "scale"),
                      msgm::view(waves), msgm::to_ranges(batches), msgm::r_workers(threads));
  return Rcpp::List::create(Rcpp::Named("values") = msgm::to_matrix(values),
                            Rcpp::Named("variances") = msgm::to_matrix(variances));
}

// `z` without the cycles that it shows, and their periods and shares of variance.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_without_cycles(Rcpp::NumericMatrix z, int threads) {
  using namespace msgm;
  const Workers workers = r_workers(threads);
  const Vector frequencies = find_cycles(view(z), workers);
  Vector shares;
  if (frequencies.size() > 0) {
    z = Rcpp::clone(z);
    shares = remove_cycles(frequencies, view(z), workers);
  }
  return Rcpp::List::create(Rcpp::Named("z") = z,
                            Rcpp::Named("period") = to_vector(frequencies.cwiseInverse()),
                            Rcpp::Named("share") = to_vector(shares));
}
