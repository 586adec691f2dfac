#include "core/links/inflow_regression.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/links/significance.h"
#include "core/series/gaps.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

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

InflowRegression::InflowRegression(const NodeSeries& series, const Pyramid& pyramid,
                                   const Indices& twin, Index receiver, Range lags,
                                   bool within_step)
    : series_(series),
      pyramid_(pyramid),
      twin_(twin),
      receiver_(receiver),
      lags_(lags),
      mask_(series.mask(receiver)) {
  const Matrix& own = series.innovations[receiver];
  append_lags(regressors_, own, sequence(own.cols()), {0, 1});
  regressors_.push_back({series.slow.data(), 0});
  others_ = series.total - own.col(0);
  for (Index lag = 0; !within_step && lag < tuning::kCommonLags; ++lag)
    regressors_.push_back({others_.data(), lag});
  forcing_ = sequence(count(regressors_) - own.cols(), own.cols());
  gram_ = weighted_products(regressors_, regressors_, series.rows(), mask_);
}

Indices InflowRegression::given(Index skipped) const {
  Indices places = forcing_;
  for (Index h = 0; h < count(humps_); ++h) {
    if (h != skipped) places.insert(places.end(), humps_[h].places.begin(), humps_[h].places.end());
  }
  return places;
}

Regressors InflowRegression::select_regressors(const Indices& places) const {
  Regressors chosen;
  for (const Index place : places) chosen.push_back(regressors_[place]);
  return chosen;
}

Matrix InflowRegression::residuals(Index skipped) const {
  const Range rows = series_.rows();
  Matrix left = series_.innovations[receiver_].middleRows(rows.begin, rows.size());
  const Indices places = given(skipped);
  add_fitted(select_regressors(places), -Partialled(gram_, places, sequence(left.cols())).slopes,
             rows, left);
  if (mask_.size() > 0) left.array().colwise() *= mask_.array();
  return left;
}

Vector InflowRegression::arriving(const VectorView& sender, const Shape& shape,
                                  Index skipped) const {
  const Range rows = series_.rows();
  const Range support = shape.support(lags_);
  Vector padded = Vector::Zero(rows.end);
  auto values = padded.tail(rows.size());
  add_terms(kernel_terms(0, support.begin, shape.over(support)), sender, rows, 1, values.data());
  const Indices places = given(skipped);
  const Regressors others = select_regressors(places);
  const Matrix products = weighted_products({{padded.data(), 0}}, others, rows, mask_);
  add_fitted(others, -solve_regression(select(gram_, places, places), products.transpose()), rows,
             values);
  return mask_.size() > 0 ? Vector(values.cwiseProduct(mask_)) : Vector(values);
}

Matrix InflowRegression::lagged_scores(Index sender, Range lags,
                                       const MatrixView& residuals) const {
  Regressors past;
  Regressors now;
  for (Index lag = lags.begin; lag < lags.end; ++lag)
    past.push_back({series_.innovations[sender].data() + series_.lead, lag});
  append_lags(now, residuals, sequence(residuals.cols()), {0, 1});
  const double density = std::max(series_.observed(sender), 1.0) / as_real(residuals.rows());
  const Vector scale = (residuals.colwise().norm().array() * std::sqrt(density) + 1e-100).inverse();
  return sum_products(past, now, {{0, residuals.rows()}}) * scale.asDiagonal();
}

Peak InflowRegression::sharpen(Index sender, const Shape& shape, const Matrix& residuals) const {
  const auto centre = static_cast<Index>(shape.centre);
  const Range lags{std::max(lags_.begin, centre - reach_of(shape)),
                   std::min(lags_.end, centre + reach_of(shape))};
  return refine(lagged_scores(sender, lags, residuals), lags, shape);
}

void InflowRegression::test(Link& link, const Matrix& residuals, Index skipped) const {
  const auto sender = series_.innovations[link.from].col(0);
  link.shape = sharpen(link.from, link.shape, residuals).shape;
  const Vector scale = (residuals.colwise().norm().array() + 1e-100).inverse();
  const double observed =
      std::max(series_.observed(receiver_) - as_real(count(given(skipped))), 1.0);
  const Vector regressor = arriving(sender, link.shape, skipped);
  Vector z(residuals.cols());
  for (Index j = 0; j < z.size(); ++j)
    z[j] = standard_score(regressor, residuals.col(j), observed, link.shape);
  link.log_p = hump_log_p(z, link.shape);
  const Index spacing =
      std::max(usual_spacing(series_.runs[link.from]), usual_spacing(series_.runs[receiver_]));
  link.visible = spacing > 1 ? 0 : std::abs(z[0]) / (z.norm() + 1e-100);
  link.share = std::min(cross(residuals, regressor).cwiseProduct(scale).squaredNorm() /
                            (regressor.squaredNorm() + 1e-100),
                        1.0);

  if (link.log_p > 0 || !is_delayed(link, z)) {
    link.shown = false;
  } else if (std::isnan(link.evidence)) {
    link.shown = carries_own_part(link, regressor, product(residuals, z.cwiseProduct(scale)),
                                  observed, skipped);
  } else {
    // An imposed link has its own odds of being a waterway, which shared forcing is not.
    link.shown = link.supported && link.evidence > 0;
  }
}

bool InflowRegression::is_delayed(const Link& link, const Vector& z) const {
  // In a forest the direction is given, and only a delay under one step needs the dip.
  if (link.shape.centre >= (lags_.begin == 0 ? 1 : tuning::kClearDelay)) return true;
  // Regressing on the other zones takes out lag 0, which would make a dip of its own.
  const Vector raw =
      product(series_.innovations[receiver_].middleRows(series_.lead, series_.rows().size()), z);
  const Range seen{
      -std::min(reach_of(link.shape), series_.lead),
      std::min(lags_.end, static_cast<Index>(link.shape.centre) + reach_of(link.shape))};
  return has_dead_time(lagged_scores(link.from, seen, raw).col(0), seen, link.shape);
}

bool InflowRegression::carries_own_part(const Link& link, const Vector& whole,
                                        const Vector& response, double observed,
                                        Index skipped) const {
  Indices others;
  for (Index zone = 0; zone < series_.zones; ++zone) {
    if (zone != link.from && zone != receiver_ && twin_[zone] < 0 && zone != twin_[receiver_])
      others.push_back(zone);
  }
  const Vector own =
      arriving(own_part(series_, pyramid_, others, link.from, link.shape), link.shape, skipped);
  const auto gain = [&](const Vector& values) {
    return values.dot(response) / (values.squaredNorm() + 1e-100);
  };
  const double correlation = own.dot(response) / (own.norm() * response.norm() + 1e-100);
  const double chance = correlation / standard_score(own, response, observed, link.shape);
  const double shared = std::max(1 - own.squaredNorm() / whole.squaredNorm(), 0.0);
  return gain(own) > tuning::kGainKept * gain(whole) &&
         correlation >
             tuning::kOwnEvidence * std::hypot(chance, forcing_background(shared, link.shape));
}

void InflowRegression::add(const Link& link) {
  const Matrix& sender = series_.innovations[link.from];
  const Index spacing = std::min(link.shape.spacing(), (lags_.size() + 1) / 2);
  Vector triangle(2 * spacing - 1);
  for (Index i = 0; i < triangle.size(); ++i)
    triangle[i] = as_real(spacing - std::abs(i + 1 - spacing));
  Hump& hump = humps_.emplace_back(Hump{Matrix::Zero(series_.rows().end, sender.cols()), {}});
  const Range support = link.shape.support(lags_);
  Regressors fresh;
  for (Index j = 0; j < sender.cols(); ++j) {
    add_terms(kernel_terms(j, 0, triangle), sender, series_.rows(), 1,
              &hump.smoothed(series_.lead, j));
    for (Index lag = std::max(support.begin + 1 - spacing, lags_.begin);
         lag + spacing <= support.end; lag += spacing) {
      fresh.push_back({hump.smoothed.col(j).data(), lag});
    }
  }
  const Index old = count(regressors_);
  hump.places = sequence(count(fresh), old);
  regressors_.insert(regressors_.end(), fresh.begin(), fresh.end());
  gram_.conservativeResize(count(regressors_), count(regressors_));
  gram_.bottomRows(count(fresh)) = weighted_products(fresh, regressors_, series_.rows(), mask_);
  gram_.topRightCorner(old, count(fresh)) = gram_.bottomLeftCorner(count(fresh), old).transpose();
}

void InflowRegression::remove(Index hump) {
  // Its places stay in the Gram matrix, and are never given again.
  for (const Index place : humps_[hump].places) regressors_[place] = regressors_[0];
  humps_.erase(humps_.begin() + hump);
}

}  // namespace msgm
