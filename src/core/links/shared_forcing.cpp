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

Vector own_part(const NodeSeries& series, const Link& link) {
  const Pyramid& pyramid = series.pyramid;
  // The level whose blocks are about two standard deviations of the link.
  const Index level =
      std::clamp<Index>(std::lround(std::log2(2 * link.shape.width)), 0, count(pyramid.levels) - 1);
  const Range rows = pyramid.rows(level);
  // The sender is read at the middle one of three lags.
  const Regressors candidates = lags_of(pyramid.levels[level], {0, 3});
  const auto target = pyramid.levels[level].col(link.from).segment(rows.begin - 1, rows.size());
  Regressors coarse;
  Regressors fine;
  std::vector<double> sizes;
  for (const Index i :
       falling_order(sum_products(candidates, {candidates[3 * link.from + 1]}, {rows}).col(0))) {
    const Index zone = i / 3;
    if (zone == link.from || zone == link.to || series.twin[zone] >= 0 ||
        zone == series.twin[link.to] ||
        count(coarse) == std::min(tuning::kProxies, rows.size() / tuning::kRowsPerLag))
      continue;
    coarse.push_back(candidates[i]);
    fine.push_back({series.innovations[zone].data(), (i % 3 - 1) * (Index{1} << level)});
    sizes.push_back(pyramid.scales[level][zone] / pyramid.scales[level][link.from]);
  }
  const Vector slopes = regress(coarse, rows, Vector(), target);
  Vector own = series.innovations[link.from].col(0);
  auto values = own.segment(series.lead, series.rows().size());
  add_fitted(fine, -slopes.cwiseProduct(Vector::Map(sizes.data(), count(sizes))), series.rows(),
             values);
  if (const Vector& mask = series.masks[link.from]; mask.size() > 0) values.array() *= mask.array();
  return own;
}

double forcing_background(double shared, const Shape& shape) {
  return tuning::kBackground *
         std::sqrt(std::sqrt(shared) * std::min((shape.width + 0.5) / shape.centre, 1.0));
}

}  // namespace msgm
