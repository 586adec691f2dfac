#include "core/analysis/varying_delay.h"

#include "model_bridge.h"

namespace {

msgm::Reach reach_from(const Rcpp::List& list) {
  using namespace msgm;
  Reach reach{vector_of(list, "sender"), matrix_of(list, "design"), vector_of(list, "logs"),
              list["width"], list["memory"]};
  require_whole(reach.design.rows() == reach.sender.size() &&
                reach.design.cols() == reach.logs.size());
  return reach;
}

}  // namespace

// For the origins from `first` to `last`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_routed_changes(const Rcpp::List& route, int first, int last, int step) {
  msgm::Reach reach = reach_from(route);
  reach.gain = route["gain"];
  msgm::require_whole(first >= 0 && first <= last && last <= reach.sender.size());
  return msgm::to_vector(msgm::routed_changes(reach, {first, last + 1}, step));
}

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
// `width`, `memory`, `gain` and `covariance`, which is empty if the record has too few rows for it.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_varying_delays(const Rcpp::NumericVector& receiver, const Rcpp::NumericMatrix& waves,
                              const Rcpp::List& reaches) {
  using namespace msgm;
  std::vector<Reach> fitted;
  for (const Rcpp::List reach : reaches) fitted.push_back(reach_from(reach));
  fit_varying_delays(view(receiver), view(waves), fitted);
  Rcpp::List results(fitted.size());
  for (Index i = 0; i < count(fitted); ++i) {
    results[i] = ListBuilder()
                     .add("logs", to_vector(fitted[i].logs))
                     .add("width", Rcpp::wrap(fitted[i].width))
                     .add("memory", Rcpp::wrap(fitted[i].memory))
                     .add("gain", Rcpp::wrap(fitted[i].gain))
                     .add("covariance", to_matrix(fitted[i].covariance))
                     .list();
  }
  return results;
}
