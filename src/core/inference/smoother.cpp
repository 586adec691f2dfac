#include "core/inference/smoother.h"

#include <algorithm>

namespace msgm {

namespace {

// What the backward pass needs from a stretch of filtered rows.
struct Stretch {
  Index first = 0;
  std::vector<std::shared_ptr<const Gain>> gains;
  Indices ends;  // the row after each gain's last
  std::vector<double> innovations;
};

// Filters until the gains fill the budget, writing the filtered values into `result`.
Stretch filter_stretch(Filter& filter, const Problem& problem, Index most_doubles,
                       Smoothed& result) {
  Stretch stretch{filter.row(), {}, {}, {}};
  const Index zones = result.zones.rows();
  for (Index held = 0; !filter.done() && held <= most_doubles;) {
    const Index row = filter.row();
    filter.advance();
    if (stretch.gains.empty() || stretch.gains.back() != filter.gain()) {
      stretch.gains.push_back(filter.gain());
      stretch.ends.push_back(row);
      held += filter.gain()->doubles();
    }
    ++stretch.ends.back();
    stretch.innovations.insert(stretch.innovations.end(), filter.innovation().begin(),
                               filter.innovation().end());
    for (Index k = 0; k < zones; ++k) {
      result.zones(k, row) = filter.mean()[problem.zones.heads[k]];
    }
    const Index fresh = filter.gain()->measurement->fresh;
    result.gaps.segment(problem.evidence.gaps_before(row), fresh) = filter.mean().tail(fresh);
  }
  return stretch;
}

// Smoothed state = filtered state + covariance * adjoint. The steps undo the filter's, in reverse.
class Adjoint {
 public:
  Adjoint(const Problem& problem, Index size) : problem_(problem), values_(size, 0.0) {}

  const std::vector<double>& values() const { return values_; }

  void step_back(const Gain& gain, const double* innovation) {
    const Measurement& measurement = *gain.measurement;
    if (measurement.fresh + measurement.expired > 0) {
      active_.assign(measurement.active.size(), 0.0);
      measurement.fresh_slope.add_transposed(values_.data() + count(values_) - measurement.fresh,
                                             active_.data());
      values_.resize(values_.size() - measurement.fresh);
      values_.insert(values_.begin() + problem_.zones.size(), measurement.expired, 0.0);
      subtract_active(measurement);
    }
    excess_.resize(measurement.observe.cols());
    for (Index i = 0; i < count(excess_); ++i) excess_[i] = -innovation[i];
    gain.update.add_transposed(values_.data(), excess_.data());
    active_.assign(measurement.active.size(), 0.0);
    gain.observe.add(excess_.data(), active_.data());
    subtract_active(measurement);

    const ZoneSystem& zones = problem_.zones;
    if (zones.size() == 0) return;
    for (Index k = 0; k < count(zones.heads); ++k) {
      active_[k] = values_[zones.heads[k]];
      values_[zones.heads[k]] = 0;
    }
    std::rotate(values_.begin(), values_.begin() + 1, values_.begin() + zones.size());
    problem_.transition.add(active_.data(), values_.data());
  }

 private:
  void subtract_active(const Measurement& measurement) {
    for (Index i = 0; i < count(active_); ++i) values_[measurement.active[i]] -= active_[i];
  }

  const Problem& problem_;
  std::vector<double> values_;
  std::vector<double> active_;
  std::vector<double> excess_;
};

// Adjoint::step_back() without data, for many adjoints at once: a row each.
Matrix move_back(const Matrix& adjoints, const Gain& gain, const ZoneSystem& zones,
                 const Matrix& data_part) {
  const Measurement& measurement = *gain.measurement;
  const Index size = gain.update.matrix().rows();
  Matrix moved = Matrix::Zero(adjoints.rows() + data_part.rows(), size);
  auto own = moved.topRows(adjoints.rows());
  const auto subtract_active = [&](MatrixSpan from, const Matrix& values) {
    for (Index i = 0; i < values.cols(); ++i) from.col(measurement.active[i]) -= values.col(i);
  };
  const Indices kept = kept_places(zones, measurement, size);
  for (Index j = 0; j < count(kept); ++j) own.col(kept[j]) = adjoints.col(j);
  subtract_active(own,
                  product(adjoints.rightCols(measurement.fresh), measurement.fresh_slope.matrix()));
  subtract_active(own, outer(product(own, gain.update.matrix()), gain.observe.matrix()));
  subtract_active(moved.bottomRows(data_part.rows()), data_part);

  const Matrix heads = select_columns(moved, zones.heads);
  for (const Index head : zones.heads) moved.col(head).setZero();
  for (Index j = 1; j < zones.size(); ++j) moved.col(j - 1).swap(moved.col(j));
  add_outer(heads, zones.transition, moved.leftCols(zones.size()));
  return moved;
}

// The adjoint's covariance one row earlier.
Matrix covariance_back(const Matrix& covariance, const Gain& gain, const ZoneSystem& zones) {
  const Matrix half = move_back(covariance, gain, zones, gain.observe.matrix().transpose());
  Matrix result = move_back(half.topRows(covariance.rows()).transpose(), gain, zones, Matrix());
  const Matrix data = half.bottomRows(half.rows() - covariance.rows()).transpose();
  add_outer(data, data, result);
  return result;
}

Vector output_variances(const Matrix& covariance, const Gain& gain) {
  const Matrix& spread = gain.spread.matrix();
  const Vector explained = product(covariance, spread).cwiseProduct(spread).colwise().sum();
  return (select(spread, gain.outputs).diagonal() - explained).cwiseMax(0);
}

}  // namespace

Smoothed smooth(const Problem& problem, bool variances, Index most_doubles) {
  const Evidence& evidence = problem.evidence;
  const Index zones = count(problem.zones.heads);
  Smoothed result;
  result.zones.resize(zones, evidence.rows());

  result.gaps.resize(count(evidence.gaps()));
  result.zone_variances.resize(variances ? evidence.rows() : 0, zones);
  result.gap_variances.resize(variances ? count(evidence.gaps()) : 0);

  Filter filter(problem);
  std::vector<Filter> saved;
  Stretch stretch;
  while (!filter.done()) {
    saved.push_back(filter);
    stretch = {};
    stretch = filter_stretch(filter, problem, most_doubles, result);
  }
  result.squares = filter.squares();
  result.log_determinant = filter.log_determinant();

  const Index size = filter.mean().size();
  Adjoint adjoint(problem, size);
  Matrix covariance = variances ? Matrix::Zero(size, size) : Matrix();
  std::vector<double> correction;
  for (Index row = evidence.rows() - 1; row >= 0; --row) {
    if (row < stretch.first) {
      saved.pop_back();
      stretch = {};
      stretch = filter_stretch(saved.back(), problem, most_doubles, result);
    }
    if (stretch.ends.size() > 1 && row < stretch.ends[stretch.ends.size() - 2]) {
      stretch.ends.pop_back();
      stretch.gains.pop_back();
    }
    const Gain& gain = *stretch.gains.back();
    const Index fresh = gain.measurement->fresh;
    const Index first_gap = evidence.gaps_before(row);
    correction.assign(zones + fresh, 0.0);
    gain.spread.add_transposed(adjoint.values().data(), correction.data());
    for (Index k = 0; k < zones; ++k) result.zones(k, row) += correction[k];
    for (Index g = 0; g < fresh; ++g) result.gaps[first_gap + g] += correction[zones + g];
    if (variances) {
      problem.workers.poll();
      const Vector values = output_variances(covariance, gain);
      result.zone_variances.row(row) = values.head(zones);
      result.gap_variances.segment(first_gap, fresh) = values.tail(fresh);
      covariance = covariance_back(covariance, gain, problem.zones);
    }
    const Index earlier = count(stretch.innovations) - gain.measurement->observe.cols();
    adjoint.step_back(gain, stretch.innovations.data() + earlier);
    stretch.innovations.resize(earlier);
  }
  result.start = Eigen::Map<const Vector>(adjoint.values().data(), count(adjoint.values()));
  result.zones.transposeInPlace();

  return result;
}

}  // namespace msgm
