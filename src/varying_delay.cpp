#include "core/analysis/varying_delay.h"

#include "model_bridge.h"

// The `middle`, `slope` and `score` of the best curve, with the middle from `shortest` to
// `longest`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_seek_curve(const Rcpp::NumericVector& receiver,
                                   const Rcpp::NumericVector& sender,
                                   const Rcpp::NumericMatrix& design, int shortest, int longest) {
  using namespace msgm;
  const Curve curve =
      seek_curve(view(receiver), {view(sender), view(design), {}}, {shortest, longest + 1});
  return {curve.middle, curve.slope, curve.score};
}

// `reaches` is a list of lists with the fields of a Reach. Each comes back with its fitted `logs`,
// `memory`, `gain` and `covariance`, which is empty if the record has too few rows for it.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_varying_delays(const Rcpp::NumericVector& receiver, const Rcpp::NumericMatrix& waves,
                              const Rcpp::List& reaches) {
  using namespace msgm;
  std::vector<Reach> fitted;
  for (const Rcpp::List reach : reaches) {
    fitted.push_back({vector_of(reach, "sender"), matrix_of(reach, "design"),
                      vector_of(reach, "logs"), reach["width"], reach["memory"]});
  }
  fit_varying_delays(view(receiver), view(waves), fitted);
  Rcpp::List results(fitted.size());
  for (Index i = 0; i < count(fitted); ++i) {
    results[i] = ListBuilder()
                     .add("logs", to_vector(fitted[i].logs))
                     .add("memory", Rcpp::wrap(fitted[i].memory))
                     .add("gain", Rcpp::wrap(fitted[i].gain))
                     .add("covariance", to_matrix(fitted[i].covariance))
                     .list();
  }
  return results;
}
