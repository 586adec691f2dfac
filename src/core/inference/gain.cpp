#include "core/inference/gain.h"

#include <algorithm>
#include <utility>

namespace msgm {

namespace {

// Each zone's values move one place back, and its new value takes the front.
void predict(Matrix& covariance, const ZoneSystem& zones) {
  const Index size = covariance.rows();
  const Index lagged = zones.size();
  if (lagged == 0) return;
  Matrix with_new = Matrix::Zero(size, count(zones.heads));
  for (Index k = 0; k < with_new.cols(); ++k)
    add_terms(zones.sources[k], covariance, {0, size}, 1, with_new.col(k).data());
  const Matrix among_new = cross(zones.transition, with_new.topRows(lagged)) + zones.noise;
  const auto shift = [&](const double* from, double* to) {
    std::copy_backward(from, from + lagged - 1, to + lagged);
    if (from != to) std::copy(from + lagged, from + size, to + lagged);
  };
  for (Index j = size - 1; j > 0; --j) {
    shift(covariance.col(j < lagged ? j - 1 : j).data(), covariance.col(j).data());
  }
  for (Index k = 0; k < with_new.cols(); ++k) {
    shift(with_new.col(k).data(), with_new.col(k).data());
    for (Index j = 0; j < with_new.cols(); ++j) {
      with_new(zones.heads[j], k) = (among_new(j, k) + among_new(k, j)) / 2;
    }
    covariance.col(zones.heads[k]) = with_new.col(k);
    covariance.row(zones.heads[k]) = with_new.col(k).transpose();
  }
}

void exchange_gaps(Matrix& covariance, const ZoneSystem& zones, const Measurement& measurement) {
  const Matrix& slope = measurement.fresh_slope.matrix();
  const Matrix& factor = measurement.fresh_factor.matrix();
  const Matrix with_fresh = -outer(select_columns(covariance, measurement.active), slope);
  const Matrix among_fresh =
      outer(factor, factor) - product(slope, select(with_fresh, measurement.active));
  const Indices kept = kept_places(zones, measurement, covariance.rows());
  const Matrix side = select(with_fresh, kept);
  const Index old = count(kept);
  const Index carried = old - zones.size();
  Matrix next(old + measurement.fresh, old + measurement.fresh);
  for (Index j = 0; j < old; ++j) {
    next.col(j).head(zones.size()) = covariance.col(kept[j]).head(zones.size());
    next.col(j).segment(zones.size(), carried) = covariance.col(kept[j]).tail(carried);
  }
  next.topRightCorner(old, measurement.fresh) = side;
  next.bottomLeftCorner(measurement.fresh, old) = side.transpose();
  next.bottomRightCorner(measurement.fresh, measurement.fresh) =
      (among_fresh + among_fresh.transpose()) / 2;
  covariance = std::move(next);
}

double log_determinant_of(const Matrix& factor) {
  return 2 * factor.diagonal().array().log().sum();
}

}  // namespace

Measurement::Measurement(const Evidence& evidence, const ZoneSystem& zones, Index row)
    : active(zones.heads), fresh(evidence.gaps_before(row + 1) - evidence.gaps_before(row)) {
  const Index oldest = evidence.gaps_before(row - evidence.memory());
  expired = evidence.gaps_before(row - evidence.memory() + 1) - oldest;
  for (Index g = 0; g < evidence.gaps_before(row) - oldest; ++g) active.push_back(zones.size() + g);
  const Index size = count(active);

  const Matrix design = evidence.design(row);
  const Matrix information = cross(design, design);
  const Matrix fresh_root = cholesky(information.bottomRightCorner(fresh, fresh));
  const Matrix factor = invert_lower(fresh_root).transpose();
  const Matrix shared = product(information.topRightCorner(size, fresh), factor);
  RankFactor left = pivoted_cholesky(information.topLeftCorner(size, size) - outer(shared, shared),
                                     Vector(information.diagonal()).head(size));
  const Index rank = count(left.pivots);
  const Matrix unmix = invert_lower(select(left.factor, left.pivots)).transpose();

  Matrix reduction = Matrix::Zero(size + fresh, rank + fresh);
  for (Index i = 0; i < rank; ++i) reduction.row(left.pivots[i]).head(rank) = unmix.row(i);
  reduction.bottomLeftCorner(fresh, rank) =
      -product(factor, cross(select(shared, left.pivots), unmix));
  reduction.bottomRightCorner(fresh, fresh) = factor;
  reduce = Operator(std::move(reduction));
  observe = std::move(left.factor);
  fresh_slope = Operator(outer(factor, shared));
  fresh_factor = Operator(factor);
  log_determinant = log_determinant_of(fresh_root) + evidence.system(row).log_variance();
}

Index Gain::doubles() const {
  return whiten.matrix().size() + observe.matrix().size() + update.matrix().size() +
         spread.matrix().size() + 3 * measurement->reduce.matrix().size();
}

Indices kept_places(const ZoneSystem& zones, const Measurement& measurement, Index size) {
  Indices kept = sequence(size);
  kept.erase(kept.begin() + zones.size(), kept.begin() + zones.size() + measurement.expired);
  return kept;
}

Gain advance_covariance(Matrix& covariance, const ZoneSystem& zones,
                        std::shared_ptr<const Measurement> measurement, const Workers& workers) {
  predict(covariance, zones);
  const Matrix& observe = measurement->observe;
  const Matrix with_data = product(select_columns(covariance, measurement->active), observe);
  Matrix variance = cross(observe, select(with_data, measurement->active));
  variance.diagonal().array() += 1;
  const Matrix root = cholesky(variance);
  const Matrix whiten = invert_lower(root).transpose();

  Gain gain;
  gain.whiten = Operator(whiten);
  gain.observe = Operator(product(observe, whiten));
  gain.update = Operator(product(with_data, whiten));
  gain.log_determinant = measurement->log_determinant + log_determinant_of(root);
  const Matrix& update = gain.update.matrix();
  const Matrix negated = -update;
  workers.for_blocks(covariance.cols(), 512, [&](Range part) {
    add_outer(update, negated.middleRows(part.begin, part.size()),
              covariance.middleCols(part.begin, part.size()));
  });
  if (measurement->fresh + measurement->expired > 0) exchange_gaps(covariance, zones, *measurement);
  gain.outputs = zones.heads;
  for (Index g = measurement->fresh; g > 0; --g) gain.outputs.push_back(covariance.rows() - g);
  gain.spread = Operator(select_columns(covariance, gain.outputs));
  gain.measurement = std::move(measurement);
  return gain;
}

}  // namespace msgm
