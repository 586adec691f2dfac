#include "core/links/shared_forcing.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/regression.h"

namespace msgm {

bool has_dead_time(const VectorView& scores, Range lags, const Shape& shape) {
  const auto height = [&](const Shape& moved) {
    const Range support = moved.support(lags);
    return moved.over(support).dot(scores.segment(support.begin - lags.begin, support.size())) /
           moved.over(support).sum();
  };
  const double hump = height(shape);
  for (Index lag = 0; as_real(lag) < shape.centre; lag += (shape.spacing() + 1) / 2) {
    if (height({as_real(lag), shape.width / 2}) < tuning::kDeadTime * hump) return true;
  }
  return false;
}

Vector own_part(const NodeSeries& series, const Pyramid& pyramid, const Indices& others,
                Index sender, const Shape& shape) {
  const Index level = pyramid.level_of(shape);
  const Index block = Index{1} << level;
  const Matrix& blocks = pyramid.level(level);
  const Range around{0, 3};  // the sender is read at the middle one
  Regressors candidates;
  append_lags(candidates, blocks, others, around);
  const Regressor target{blocks.col(sender).data(), 1};
  Vector correlations = sum_products(candidates, {target}, {pyramid.rows(level)});
  for (Index i = 0; i < correlations.size(); ++i)
    correlations[i] /= pyramid.norms(level)[others[i / around.size()]];
  Indices best = falling_order(correlations);
  best.resize(
      std::min({count(best), tuning::kProxies, pyramid.rows(level).size() / tuning::kRowsPerLag}));

  Regressors coarse;
  Regressors fine;
  for (const Index i : best) {
    coarse.push_back(candidates[i]);
    fine.push_back(
        {series.innovations[others[i / around.size()]].data(), (candidates[i].lag - 1) * block});
  }
  coarse.push_back(target);
  const Partialled fit(sum_products(coarse, coarse, {pyramid.rows(level)}), sequence(count(best)),
                       {count(best)});
  Vector own = series.innovations[sender].col(0);
  auto rows = own.segment(series.lead, series.rows().size());
  add_fitted(fine, -fit.slopes, series.rows(), rows);
  if (const Vector mask = series.mask(sender); mask.size() > 0) rows.array() *= mask.array();
  return own;
}

double forcing_background(double shared, const Shape& shape) {
  return tuning::kBackground *
         std::sqrt(std::sqrt(shared) * std::min((shape.width + 0.5) / shape.centre, 1.0));
}

Indices find_twins(const NodeSeries& series, const Pyramid& pyramid, const Workers& workers) {
  const auto zones = pyramid.level(0).leftCols(series.zones);
  const Matrix products = cross(zones, zones, workers);
  Indices twin(series.zones, -1);
  for (Index zone = 0; zone < series.zones; ++zone) {
    for (Index other = zone - 1; other >= 0; --other) {
      const double correlation =
          products(zone, other) / (pyramid.norms(0)[zone] * pyramid.norms(0)[other]);
      if (twin[other] < 0 && correlation > tuning::kTwins) twin[zone] = other;
    }
  }
  return twin;
}

}  // namespace msgm
