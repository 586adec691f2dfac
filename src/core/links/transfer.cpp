#include "core/links/transfer.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

constexpr int kSteps = 2;
// A narrower Gaussian covers too few lags to tell its three terms apart.
constexpr double kNarrowest = 0.5;

// Convection with diffusion skews a pulse. This is the Gaussian in the cube root of the lag, which
// is close to a gamma density (Wilson and Hilferty).
Matrix gaussian_terms(const Shape& shape, Range lags) {
  Matrix terms(lags.size(), Transfer::kTerms);
  const double unit = shape.centre + 1;
  const Eigen::ArrayXd ratios =
      Eigen::ArrayXd::LinSpaced(lags.size(), as_real(lags.begin + 1), as_real(lags.end)) / unit;
  const Eigen::ArrayXd offsets = 3 * (ratios.pow(1.0 / 3) - 1) * unit / shape.width;
  terms.col(0) = (-offsets.square().min(200) / 2).exp();
  terms.col(1) = terms.col(0).array() * offsets;
  terms.col(2) = terms.col(1).array() * offsets;
  return terms;
}

}  // namespace

Transfer::Transfer(const Matrix& senders, Range rows, Range lags, std::vector<Shape> shapes)
    : senders_(senders), rows_(rows), lags_(lags), starts_(shapes), shapes_(std::move(shapes)) {
  for (Shape& shape : shapes_) shape.width = std::max(shape.width, kNarrowest);
}

void Transfer::fit(double memory, const Noise& noise, const Vector& target, const Vector& weights) {
  usual_ = memory;
  stretch_ = ridge_ = 0;
  for (int step = 0; step < kSteps; ++step) {
    if (slopes_.size() > 0) move_shapes();
    regress(noise, target, weights);
    if (usual_ > 0) move_reservoir(noise, weights);
  }
  squares_ = residual_.cwiseAbs2().dot(weights) + ridge_ * stretch_ * stretch_ + 1e-300;
}

Travel Transfer::travel(Index link, const Vector& weights, double* inflation) const {
  const Shape& shape = shapes_[link];
  const Range support = shape.support(lags_);
  const Matrix terms = gaussian_terms(shape, support);
  const Vector lags =
      Vector::LinSpaced(support.size(), as_real(support.begin), as_real(support.end - 1));
  const double mass = terms.col(0).sum();
  const double mean = terms.col(0).dot(lags) / mass;
  const Vector offsets = lags.array() - mean;
  const double gain = terms.colwise().sum().dot(slopes_.segment(kTerms * link, kTerms));
  if (!(gain > 0)) return {};
  const Index last = slopes_.size() - 1;
  Vector gradient = Vector::Zero(last + 1);
  gradient.segment(kTerms * link, kTerms) = cross(terms, offsets) / gain;
  const double shift = gradient.dot(slopes_);
  // A kernel that differentiates its input undoes the reservoir, and is then no fit of one.
  if (memory() > shape.width && shift < -shape.width - memory() / 4) return {};

  const Vector pull = weights.cwiseProduct(residual_);
  // With the parameters past the end of `direction` held fixed.
  const auto variance_along = [&](const Vector& direction) {
    const Index free = direction.size();
    Vector solved = Vector::Zero(last + 1);
    solved.head(free) = solve_regression(gram_.topLeftCorner(free, free), direction);
    const Vector lever = product(white_, solved);
    const double textbook = lever.cwiseAbs2().dot(weights) * pull.dot(residual_) /
                            as_real((weights.array() > 0).count());
    const double robust =
        std::max(textbook, block_variance(lever.cwiseProduct(pull), 2 * support.size()));
    const double prior = std::pow(solved[last] * ridge_ * tuning::kReservoirSpread, 2);
    return std::pair(robust + prior, robust / (textbook + 1e-300));
  };
  gradient[last] = memory();
  const auto [variance, excess] = variance_along(gradient);
  *inflation = std::max(*inflation, excess);
  // The kernel's projection on its Gaussian, which is better determined than its sum.
  gradient.conservativeResize(last);
  gradient.segment(kTerms * link, kTerms) = cross(terms, terms.col(0));
  const double score =
      gradient.dot(slopes_.head(last)) / std::sqrt(variance_along(gradient).first + 1e-300);
  const double delay = std::max(mean + std::clamp(shift, -shape.width, shape.width), 0.0);
  // Sampling spreads even a pure delay over one step.
  const double spread = std::sqrt(std::max(terms.col(0).dot(offsets.cwiseAbs2()) / mass, 1.0 / 12));
  const double skew = tuning::kSkewError * spread * spread / (delay + 1);
  // The kernel can hide a reservoir of up to half its spread.
  const double hidden = std::pow(spread / 2, 2) / 12;
  return {delay + memory(), std::sqrt(variance + shift * shift + skew * skew + hidden), delay,
          score, spread};
}

void Transfer::move_shapes() {
  for (Index link = 0; link < count(shapes_); ++link) {
    Shape& shape = shapes_[link];
    const auto slopes = slopes_.segment(kTerms * link, kTerms);
    const double gain = slopes[0] + slopes[2];
    if (gain == 0) continue;
    const Shape& start = starts_[link];
    shape.centre = std::clamp(shape.centre + shape.width * std::clamp(slopes[1] / gain, -1.0, 1.0),
                              std::max(start.centre - 1 - start.width, as_real(lags_.begin)),
                              std::min(start.centre + 2 + 2 * start.width, as_real(lags_.end - 1)));
    shape.width = std::clamp(shape.width * std::exp(std::clamp(slopes[2] / gain, -0.5, 0.5)),
                             std::max(start.width / 2, kNarrowest), 3 * start.width);
  }
}

void Transfer::regress(const Noise& noise, const Vector& target, const Vector& weights) {
  const Index trend = kTerms * count(shapes_);
  const Matrix stored = through_reservoir(senders_, memory());
  plain_.setZero(rows_.size(), trend + 2);
  for (Index link = 0; link < count(shapes_); ++link) {
    const Range support = shapes_[link].support(lags_);
    Regressors lagged;
    append_lags(lagged, stored, {link}, support);
    add_fitted(lagged, gaussian_terms(shapes_[link], support), rows_,
               plain_.middleCols(kTerms * link, kTerms));
  }
  white_.setZero(rows_.size(), trend + 2);
  for (Index j = 0; j < trend; ++j) white_.col(j) = noise.whiten(plain_.col(j));
  white_.col(trend).setOnes();
  const Matrix weighted = weights.asDiagonal() * white_;
  gram_ = cross(weighted, white_);
  slopes_ = solve_regression(gram_, cross(weighted, target));
  residual_ = target - product(white_, slopes_);
}

// The reservoir R of mean lag m has the derivative (R B - 1) R m / (1 + m) by log m, for the
// backshift B.
void Transfer::move_reservoir(const Noise& noise, const Vector& weights) {
  const Index last = slopes_.size() - 1;
  const Vector outflow = fitted();
  Vector before(outflow.size());
  before << outflow[0], outflow.head(outflow.size() - 1);
  plain_.col(last) = memory() / (1 + memory()) * (through_reservoir(before, memory()) - outflow);
  white_.col(last) = noise.whiten(plain_.col(last));
  const Vector lever = weights.cwiseProduct(white_.col(last));
  gram_.col(last) = cross(white_, lever);
  gram_.row(last).head(last) = gram_.col(last).head(last);
  ridge_ =
      residual_.cwiseAbs2().dot(weights) / weights.sum() / std::pow(tuning::kReservoirSpread, 2);
  gram_(last, last) += ridge_;
  const Vector step = solve_regression(
      gram_, Vector::Unit(last + 1, last) * (lever.dot(residual_) - ridge_ * stretch_));
  slopes_ += step;
  residual_ -= product(white_, step);
  stretch_ += std::clamp(step[last], -1.0, 1.0);
}

}  // namespace msgm
