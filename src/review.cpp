#include "core/analysis/calibration.h"
#include "core/base/tuning.h"
#include "model_bridge.h"

// In these, `y` has the record, and each of `forecasts` has a row for each origin from
// `first_origin` on.

namespace {

msgm::Rolling rolling_of(const Rcpp::NumericMatrix& y, const Rcpp::NumericMatrix& forecasts,
                         int first_origin, int step) {
  if (first_origin < 0 || first_origin + forecasts.nrow() > y.nrow() + 1 ||
      forecasts.ncol() != y.ncol() || step < 1) {
    Rcpp::stop("The forecasts asked for lie outside the record.");
  }
  return {msgm::view(y), msgm::view(forecasts), first_origin, step};
}

}  // namespace

// The `steps` ahead that are reviewed, and the origins that the fall-back and the intervals read.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_review_sizes(int sites) {
  using namespace msgm;
  return Rcpp::NumericVector::create(
      Rcpp::Named("steps") = as_real(tuning::kReviewedSteps),
      Rcpp::Named("fall_back") = as_real(review_window(sites, tuning::kFallBackRows)),
      Rcpp::Named("intervals") = as_real(review_window(sites, tuning::kCalibrationRows)));
}

// The `means` after falling back, and the `shares` of the way that they went.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fall_back(const Rcpp::NumericMatrix& y, const Rcpp::NumericMatrix& forecasts,
                         int first_origin, int step, const Rcpp::NumericMatrix& shifts,
                         const Rcpp::NumericMatrix& z, const Rcpp::NumericVector& changes) {
  using namespace msgm;
  require_whole(changes.size() == y.ncol() && z.ncol() == y.ncol() && z.nrow() == y.nrow() &&
                (shifts.size() == 0 || shifts.size() == forecasts.size()));
  const Rolling rolling = rolling_of(y, forecasts, first_origin, step);
  const MatrixView moved = view(shifts);
  const auto [blended, shares] = fall_back(rolling, moved, view(z), view(changes));
  return ListBuilder().add("means", to_matrix(blended)).add("shares", to_matrix(shares)).list();
}

// For each step of `forecasts`, the `lower` and `upper` limits in standard errors, from the origin
// `first_wanted` on. `errors` is step x site.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_calibrate(const Rcpp::NumericMatrix& y, const Rcpp::List& forecasts,
                         int first_origin, int first_wanted, const Rcpp::NumericMatrix& errors,
                         const Rcpp::NumericVector& trust, double level) {
  using namespace msgm;
  const Rolling one_step = rolling_of(y, forecasts[0], first_origin, 1);
  const Index wanted = one_step.forecasts.rows() - (first_wanted - first_origin);
  if (first_wanted < first_origin || wanted < 1 || errors.nrow() < forecasts.size() ||
      errors.ncol() != y.ncol() || trust.size() != y.nrow()) {
    Rcpp::stop("The forecasts asked for lie outside the record.");
  }
  const Volatility volatility(one_step, view(errors).row(0).transpose());
  Rcpp::List limits(forecasts.size());
  for (int step = 1; step <= forecasts.size(); ++step) {
    const Matrix sizes = volatility.at_step(step);
    const Matrix quantiles =
        score_quantiles(rolling_of(y, forecasts[step - 1], first_origin, step),
                        sizes * view(errors).row(step - 1).asDiagonal(), view(trust), first_wanted,
                        level, R::qnorm((1 + level) / 2, 0, 1, 1, 0));
    const auto side = [&](Index j) {
      return to_matrix(quantiles.col(j).asDiagonal() * sizes.bottomRows(wanted));
    };
    limits[step - 1] = ListBuilder().add("lower", side(0)).add("upper", side(1)).list();
  }
  return limits;
}
