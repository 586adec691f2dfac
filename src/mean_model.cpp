#include "core/series/mean_model.h"

#include "core/series/autoregression.h"
#include "core/series/cycles.h"
#include "core/series/spikes.h"
#include "model_bridge.h"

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

// Undoes the centre and the scale, with a column for each of the data's sites.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_unstandardise(const Rcpp::NumericMatrix& z, const Rcpp::List& scaling) {
  using namespace msgm;
  const Indices columns = from_positions(scaling["columns"]);
  const Vector centre = vector_of(scaling, "centre");
  const Vector scale = vector_of(scaling, "scale");
  const Vector constants = vector_of(scaling, "constants");
  require_whole(count(columns) == z.ncol() && centre.size() == z.ncol() &&
                scale.size() == z.ncol());
  Rcpp::NumericMatrix values = Rcpp::no_init(z.nrow(), static_cast<int>(constants.size()));
  auto out = view(values);
  if (z.ncol() < out.cols()) out.rowwise() = constants.transpose();
  for (Index j = 0; j < z.ncol(); ++j) {
    require_whole(columns[j] >= 0 && columns[j] < out.cols());
    out.col(columns[j]) = centre[j] + scale[j] * view(z).col(j).array();
  }
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_waves(const Rcpp::NumericVector& frequencies,
                              const Rcpp::NumericVector& times) {
  return msgm::to_matrix(msgm::waves(msgm::view(frequencies), msgm::view(times)));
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

// A column for each site: its low, high, jump and doublings.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_habits(const Rcpp::NumericMatrix& values, int threads) {
  using namespace msgm;
  const MatrixView series = view(values);
  Matrix table(4, series.cols());
  r_workers(threads).for_each(series.cols(), [&](Index site) {
    const Habits habits(series.col(site));
    table.col(site) << habits.low, habits.high, habits.jump, habits.doublings;
  });
  return to_matrix(table);
}

// A row for each spike: its row and column, and the reading before it.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_spikes(const Rcpp::NumericMatrix& values,
                               const Rcpp::NumericMatrix& habits) {
  using namespace msgm;
  if (habits.ncol() != values.ncol() || habits.nrow() < 3)
    Rcpp::stop("The fit does not match its data.");
  std::vector<double> cells;
  for (int site = 0; site < values.ncol(); ++site) {
    for (const auto [row, before] :
         find_spikes(view(values).col(site), {habits(0, site), habits(1, site), habits(2, site)}))
      cells.insert(cells.end(), {as_real(row + 1), as_real(site + 1), before});
  }
  return to_matrix(Eigen::Map<Matrix>(cells.data(), 3, count(cells) / 3).transpose());
}

// [[Rcpp::export(rng = false)]]
double cpp_persistence(const Rcpp::NumericVector& series) {
  return msgm::FirstOrder(msgm::view(series)).persistence();
}

// A series about 0 with its gaps filled.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_bridge(const Rcpp::NumericVector& series, double persistence) {
  return msgm::to_vector(msgm::bridge(msgm::view(series), persistence));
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
