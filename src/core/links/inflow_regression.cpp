#include "core/links/inflow_regression.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/links/shared_forcing.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

// The score's variance is the greater of the textbook one and that from blocks of rows.
double standard_score(const Vector& regressor, const VectorView& residual, double observed,
                      const Shape& shape) {
  const double slope = regressor.dot(residual) / (regressor.squaredNorm() + 1e-100);
  const Vector scores = regressor.cwiseProduct(residual - slope * regressor);
  const Index block = shape.support({0, regressor.size()}).size();
  const double textbook = regressor.squaredNorm() * residual.squaredNorm() / observed;
  const double t = regressor.dot(residual) /
                   std::sqrt(std::max(textbook, block_variance(scores, block)) + 1e-100);
  // A wide kernel passes few frequencies, so the variance is known as in Student's t with so many
  // degrees of freedom. This is Wallace's normal deviate for it.
  const double freedom = observed / (M_2_SQRTPI * M_PI * shape.width);
  return std::copysign(std::sqrt(freedom * std::log1p(t * t / freedom)), t);
}

// How far from its centre a Gaussian of a few times this width reaches.
Index reach_of(const Shape& shape) { return static_cast<Index>(8 * shape.width) + 4; }

}  // namespace

InflowRegression::InflowRegression(const NodeSeries& series, Index receiver, Range lags)
    : series_(series), receiver_(receiver), lags_(lags), mask_(series.masks[receiver]) {
  const Matrix& own = series.innovations[receiver];
  extend(lags_of(own), receiver);
  const Matrix& others = stored_.emplace_back(series.total - own.col(0).head(series.total.size()));
  Regressors forcing = lags_of(others, {0, lags.begin > 0 ? tuning::kCommonLags : 0});
  forcing.push_back({series.slow.data(), 1});
  extend(forcing, kForcing);
}

void InflowRegression::extend(const Regressors& fresh, Index sender) {
  regressors_.insert(regressors_.end(), fresh.begin(), fresh.end());
  senders_.resize(regressors_.size(), sender);
  gram_.conservativeResize(count(regressors_), count(regressors_));
  gram_.bottomRows(count(fresh)) = weighted_products(fresh, regressors_, series_.rows(), mask_);
  gram_.rightCols(count(fresh)) = gram_.bottomRows(count(fresh)).transpose().eval();
}

Matrix InflowRegression::left_of(Matrix values, const MatrixView& products, Index skipped) const {
  Indices places;
  Regressors given;
  for (Index place = 0; place < count(senders_); ++place) {
    if (senders_[place] == receiver_ || senders_[place] == skipped) continue;
    places.push_back(place);
    given.push_back(regressors_[place]);
  }
  add_fitted(given, -solve_regression(select(gram_, places, places), select(products, places)),
             series_.rows(), values);
  if (mask_.size() > 0) values.array().colwise() *= mask_.array();
  return values;
}

Matrix InflowRegression::residuals(Index skipped) const {
  const Matrix& own = series_.innovations[receiver_];
  return left_of(own.middleRows(series_.lead, series_.rows().size()), gram_.leftCols(own.cols()),
                 skipped);
}

Vector InflowRegression::arriving(const VectorView& sender, const Link& link) const {
  const Range rows = series_.rows();
  const Range support = link.shape.support(lags_);
  Vector values = Vector::Zero(rows.size());
  add_terms(kernel_terms(0, support.begin, link.shape.over(support)), sender, rows, 1,
            values.data());
  return left_of(
      values,
      weighted_products({{values.data(), rows.begin}}, regressors_, rows, mask_).transpose(),
      link.from);
}

Matrix InflowRegression::lagged_scores(Index sender, Range lags,
                                       const MatrixView& residuals) const {
  const Regressors past =
      lags_of(series_.innovations[sender].col(0).tail(series_.rows().end), lags);
  const double density = series_.observed[sender] / as_real(residuals.rows());
  return sum_products(past, lags_of(residuals), {{0, residuals.rows()}}) *
         (inverse_norms(residuals) / std::sqrt(density)).asDiagonal();
}

Peak InflowRegression::sharpen(Index sender, const Shape& shape, const Matrix& residuals) const {
  const auto centre = static_cast<Index>(shape.centre);
  const Range lags{std::max(lags_.begin, centre - reach_of(shape)),
                   std::min(lags_.end, centre + reach_of(shape))};
  return refine(lagged_scores(sender, lags, residuals), lags, shape);
}

void InflowRegression::test(Link& link, const Matrix& residuals, bool imposed) const {
  link.shape = sharpen(link.from, link.shape, residuals).shape;
  const auto given = std::count_if(senders_.begin(), senders_.end(), [&](Index from) {
    return from != receiver_ && from != link.from;
  });
  const double observed = std::max(series_.observed[receiver_] - as_real(given), 1.0);
  const Vector whole = arriving(series_.innovations[link.from].col(0), link);
  Vector z(residuals.cols());
  for (Index j = 0; j < z.size(); ++j)
    z[j] = standard_score(whole, residuals.col(j), observed, link.shape);
  link.log_p = hump_log_p(z, link.shape);
  const Index spacing = std::max(series_.spacings[link.from], series_.spacings[receiver_]);
  link.visible = spacing > 1 ? 0 : std::abs(z[0]) / (z.norm() + 1e-100);
  const Vector scale = inverse_norms(residuals);
  link.share = std::min(
      cross(residuals, whole).cwiseProduct(scale).squaredNorm() / (whole.squaredNorm() + 1e-100),
      1.0);
  // An imposed link has its own odds of being a waterway, which shared forcing is not.
  link.shown =
      link.log_p <= 0 && is_delayed(link, z) && (!imposed || (link.supported && link.evidence > 0));
  if (!link.shown || imposed) return;
  const Vector response = product(residuals, z.cwiseProduct(scale));
  const Vector own = arriving(own_part(series_, link), link);
  const double correlation = own.dot(response) / (own.norm() * response.norm() + 1e-100);
  const double chance = correlation / standard_score(own, response, observed, link.shape);
  const double shared = std::max(1 - own.squaredNorm() / whole.squaredNorm(), 0.0);
  link.shown = correlation >
               tuning::kOwnEvidence * std::hypot(chance, forcing_background(shared, link.shape));
}

bool InflowRegression::is_delayed(const Link& link, const Vector& z) const {
  const Shape& shape = link.shape;
  const Index step = std::min(series_.spacings[link.from], series_.spacings[receiver_]);
  // In a forest the direction is given, and only a delay under one step needs the dip.
  if (shape.centre >= as_real(step) * (lags_.begin == 0 ? 1 : tuning::kClearDelay)) return true;
  // Regressing on the other zones takes out lag 0, which would make a dip of its own.
  const Vector raw =
      product(series_.innovations[receiver_].middleRows(series_.lead, series_.rows().size()), z);
  const Range seen{-std::min(reach_of(shape) + step, series_.lead),
                   std::min(lags_.end, static_cast<Index>(shape.centre) + reach_of(shape))};
  // Where both are read rarely, the lags between readings are empty, and are no dip.
  const Matrix held = apply_lags({kernel_terms(0, 0, Vector::Ones(step))},
                                 lagged_scores(link.from, seen, raw), {{0, seen.size()}});
  return has_dead_time(held.col(0), seen, shape);
}

void InflowRegression::add(const Link& link) {
  const Matrix& sender = series_.innovations[link.from];
  const Index spacing = std::min(link.shape.spacing(), (lags_.size() + 1) / 2);
  const Vector triangle =
      as_real(spacing) -
      Eigen::ArrayXd::LinSpaced(2 * spacing - 1, as_real(1 - spacing), as_real(spacing - 1)).abs();
  Matrix& smoothed = stored_.emplace_back(Matrix::Zero(series_.rows().end, sender.cols()));
  const Range support = link.shape.support(lags_);
  Regressors fresh;
  for (Index j = 0; j < sender.cols(); ++j) {
    add_terms(kernel_terms(j, 0, triangle), sender, series_.rows(), 1, &smoothed(series_.lead, j));
    for (Index lag = std::max(support.begin + 1 - spacing, lags_.begin);
         lag + spacing <= support.end; lag += spacing)
      fresh.push_back({smoothed.col(j).data(), lag});
  }
  extend(fresh, link.from);
}

}  // namespace msgm
