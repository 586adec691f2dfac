#include "core/links/rises.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/correlations.h"
#include "core/series/gaps.h"
#include "core/series/lagged_products.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

double fisher(double correlation) {
  return std::atanh(std::clamp(correlation, 0.0, tuning::kMostCorrelation));
}

// A level's compressed changes, about their mean.
Vector rises_of(const VectorView& level) {
  Vector rises = level.tail(level.size() - 1) - level.head(level.size() - 1);
  const double observed = std::max(presence(rises).sum(), 1.0);
  const double knee = tuning::kRiseKnee * robust_scale(zeroed(rises).col(0), observed);
  if (knee > 0) rises = (rises / knee).unaryExpr([](double value) { return std::asinh(value); });
  return rises.array() - zeroed(rises).sum() / observed;
}

}  // namespace

Rises::Rises(const MatrixView& levels, const Workers& workers)
    : similarity(Matrix::Zero(levels.cols(), levels.cols())), partial(similarity) {
  const Index zones = levels.cols();
  Matrix means(levels.rows(), zones);
  workers.for_each(zones, [&](Index j) { means.col(j) = interpolate(levels.col(j), kLags); });
  for (Index block = 1;
       block == 1 || (means.rows() >= 4 * kLags && block * kLags < 2 * tuning::kLongestDelay);
       block *= 2) {
    Matrix rises(means.rows() - 1, zones);
    workers.for_each(zones, [&](Index zone) { rises.col(zone) = rises_of(means.col(zone)); });
    const Correlations among(rises, rises, workers);
    const Matrix products = among.value.cwiseProduct(among.norms);
    // A few rows in common correlate well by chance.
    Scale& scale = scales_.emplace_back(
        Scale{Matrix::Zero(rises.rows() + 2 * kLags, zones),
              among.norms.array() * (1 + as_real(kLags) / (among.rows.array() + 1)), among.rows,
              1 / std::sqrt(as_real(block))});
    scale.values.middleRows(kLags, rises.rows()) = zeroed(rises);
    total_weight_ += scale.weight;
    similarity += scale.weight * products.cwiseQuotient(scale.divisors).unaryExpr(&fisher);

    const Vector unit = among.norms.diagonal().cwiseSqrt().cwiseInverse();
    Matrix correlations = products.cwiseProduct(outer(unit, unit));
    correlations.diagonal().setConstant(1 + tuning::kPartialRidge);
    const Matrix root = invert_lower(cholesky(correlations));
    partial -= Correlations(root, root, workers).value;
    means = pair_sums(means);
  }
  similarity /= total_weight_;
  partial /= as_real(scales_.size());
}

std::vector<Likeness> Rises::compare(Index zone, const Indices& others) const {
  std::vector<Likeness> found(others.size());
  // Under a cycle, a long delay also shows at fine scales as a short one the other way. So a scale
  // has a say in the lead only if the coarser ones put the peak within its reach.
  std::vector<bool> in_reach(others.size(), true);
  Vector weights = Vector::Zero(count(others));
  Vector clearest = Vector::Constant(count(others), -kInfinity);
  for (Index level = count(scales_) - 1; level >= 0; --level) {
    const Scale& scale = scales_[level];
    const double block = as_real(Index{1} << level);
    const Regressors own = lags_of(scale.values.col(zone), {-kLags, kLags + 1});
    Regressors rest;
    append_lags(rest, scale.values, others, {0, 1});
    const Matrix products = sum_products(own, rest, {{kLags, scale.values.rows() - kLags}});
    for (Index i = 0; i < count(others); ++i) {
      Likeness& likeness = found[i];
      const Vector z = (products.col(i) / scale.divisors(zone, others[i])).unaryExpr(&fisher);
      const double root = std::sqrt(scale.rows(zone, others[i]));
      likeness.similarity += scale.weight / total_weight_ * z.maxCoeff();
      likeness.related = likeness.related || root * z.maxCoeff() > tuning::kRelated;
      if (!in_reach[i]) continue;
      const double lead = z.tail(kLags).maxCoeff() - z.head(kLags).maxCoeff();
      likeness.lead += scale.weight * lead;
      weights[i] += scale.weight;
      likeness.leads = likeness.leads || root * std::abs(lead) > M_SQRT2 * tuning::kRelated;
      Index lag = 0;
      if (const double score = root * z.tail(kLags + 1).maxCoeff(&lag); score > clearest[i])
        clearest[i] = score, likeness.ahead = {block * as_real(lag), block / 2};
      in_reach[i] =
          root * (z.maxCoeff() - z.segment(kLags / 2, kLags + 2).maxCoeff()) < tuning::kRelated;
    }
  }
  for (Index i = 0; i < count(others); ++i) found[i].lead /= weights[i];
  return found;
}

}  // namespace msgm
