#include "core/links/rises.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/lagged_products.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

double fisher(double correlation) {
  return std::atanh(std::clamp(correlation, 0.0, tuning::kMostCorrelation));
}

// Writes a level's compressed changes, and 1 where it has one.
void write_rises(const VectorView& level, Eigen::Ref<Vector> rises, Eigen::Ref<Vector> observed) {
  const Vector changes = level.tail(rises.size()) - level.head(rises.size());
  const FirstOrder series(changes);
  observed = indicator(series.runs(), rises.size());
  rises = changes.array().isNaN().select(0, changes);
  const double knee = tuning::kRiseKnee * robust_scale(rises, series.observed());
  if (knee > 0) rises = (rises / knee).unaryExpr([](double value) { return std::asinh(value); });
  series.centre(rises);
}

Matrix symmetric_products(const Matrix& values) {
  Matrix products = Matrix::Zero(values.cols(), values.cols());
  add_lower_gram(values, products);
  return products.selfadjointView<Eigen::Lower>();
}

}  // namespace

Rises::Rises(const MatrixView& levels, const Workers& workers)
    : similarity_(Matrix::Zero(levels.cols(), levels.cols())), partial_(similarity_) {
  const Index zones = levels.cols();
  Matrix means(levels.rows(), zones);
  workers.for_each(zones,
                   [&](Index zone) { means.col(zone) = interpolate(levels.col(zone), kLags); });
  double total = 0;
  for (Index block = 1;
       block == 1 || (means.rows() >= 4 * kLags && block * kLags < 2 * tuning::kLongestDelay);
       block *= 2) {
    const Index size = means.rows() - 1;
    Scale& scale = scales_.emplace_back(
        Scale{Matrix::Zero(size + 2 * kLags, zones), {}, {}, 1 / std::sqrt(as_real(block))});
    Matrix observed = scale.values;
    workers.for_each(zones, [&](Index zone) {
      write_rises(means.col(zone), scale.values.col(zone).segment(kLags, size),
                  observed.col(zone).segment(kLags, size));
    });
    const Matrix products = symmetric_products(scale.values);
    const bool gaps = observed.sum() < as_real(size * zones);
    const Matrix squares = gaps ? cross(scale.values.cwiseAbs2(), observed, workers)
                                : products.diagonal().replicate(1, zones);
    scale.divisors = squares.cwiseProduct(squares.transpose()).cwiseSqrt().array() + 1e-100;
    scale.rows =
        gaps ? symmetric_products(observed) : Matrix::Constant(zones, zones, as_real(size));
    // A few rows in common correlate well by chance.
    scale.divisors.array() *= 1 + as_real(kLags) / (scale.rows.array() + 1);
    similarity_ += scale.weight * products.cwiseQuotient(scale.divisors).unaryExpr(&fisher);
    total += scale.weight;

    const Vector unit = (products.diagonal().array() + 1e-100).rsqrt();
    Matrix correlations = unit.asDiagonal() * products * unit.asDiagonal();
    correlations.diagonal().setConstant(1 + tuning::kPartialRidge);
    const Matrix root = invert_lower(cholesky(correlations));
    const Matrix precision = cross(root, root, workers);
    const Vector spread = precision.diagonal().cwiseSqrt().cwiseInverse();
    partial_ -= spread.asDiagonal() * precision * spread.asDiagonal();

    Matrix coarser(means.rows() / 2, zones);
    for (Index zone = 0; zone < zones; ++zone) {
      for (Index t = 0; t < coarser.rows(); ++t)
        coarser(t, zone) = means(2 * t, zone) + means(2 * t + 1, zone);
    }
    means = std::move(coarser);
  }
  for (Scale& scale : scales_) scale.weight /= total;
  similarity_ /= total;
  partial_ /= as_real(scales_.size());
}

std::vector<Likeness> Rises::compare(Index zone, const Indices& others) const {
  std::vector<Likeness> found(others.size());
  // Under a cycle, a long delay also shows at fine scales as a short one the other way. So a scale
  // has a say in the lead only if the coarser ones put the peak within its reach.
  std::vector<bool> in_reach(others.size(), true);
  Vector weights = Vector::Zero(count(others));
  Matrix clearest = Matrix::Constant(2, count(others), -kInfinity);
  for (Index level = count(scales_) - 1; level >= 0; --level) {
    const Scale& scale = scales_[level];
    const double block = as_real(Index{1} << level);
    Regressors own;
    Regressors rest;
    append_lags(own, scale.values, {zone}, {-kLags, kLags + 1});
    append_lags(rest, scale.values, others, {0, 1});
    const Matrix products = sum_products(own, rest, {{kLags, scale.values.rows() - kLags}});
    for (Index i = 0; i < count(others); ++i) {
      Likeness& likeness = found[i];
      const Vector z = (products.col(i) / scale.divisors(zone, others[i])).unaryExpr(&fisher);
      const double root = std::sqrt(scale.rows(zone, others[i]));
      likeness.similarity += scale.weight * z.maxCoeff();
      likeness.related = likeness.related || root * z.maxCoeff() > tuning::kRelated;
      if (!in_reach[i]) continue;
      const double lead = z.tail(kLags).maxCoeff() - z.head(kLags).maxCoeff();
      likeness.lead += scale.weight * lead;
      weights[i] += scale.weight;
      likeness.leads = likeness.leads || root * std::abs(lead) > M_SQRT2 * tuning::kRelated;
      for (const Index side : {0, 1}) {
        Index lag = 0;
        const double score =
            root * (side == 0 ? Vector(z.tail(kLags + 1)) : Vector(z.head(kLags + 1).reverse()))
                       .maxCoeff(&lag);
        if (score <= clearest(side, i)) continue;
        clearest(side, i) = score;
        (side == 0 ? likeness.ahead : likeness.behind) = Shape{block * as_real(lag), block / 2};
      }
      in_reach[i] =
          root * (z.maxCoeff() - z.segment(kLags / 2, kLags + 2).maxCoeff()) < tuning::kRelated;
    }
  }
  for (Index i = 0; i < count(others); ++i) found[i].lead /= weights[i];
  return found;
}

}  // namespace msgm
