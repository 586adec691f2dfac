#include "core/inference/smoother.h"

#include <algorithm>
#include <cmath>

namespace msgm {

namespace {

// What the backward pass needs from some filtered rows.
struct Tape {
  // Filters until the gains fill the budget.
  Tape(Filter& filter, const SmootherOptions& options, Smoothed* scores) : first(filter.row()) {
    for (Index held = 0; !filter.done() && held <= options.most_doubles;) {
      const Index row = filter.row();
      const double squares = filter.squares();
      filter.advance();
      if (scores != nullptr && row >= options.scored.begin && row < options.scored.end) {
        scores->squares += filter.squares() - squares;
        scores->log_determinant += filter.gain()->log_determinant;
      }
      if (gains.empty() || gains.back() != filter.gain()) {
        gains.push_back(filter.gain());
        starts.push_back(row);
        held += filter.gain()->doubles();
      }
      const double* end = filter.mean().data() + filter.mean().size();
      values.insert(values.end(), end - filter.gain()->measurement->fresh(), end);
      values.insert(values.end(), filter.innovation().data(),
                    filter.innovation().data() + filter.innovation().size());
    }
  }

  Index first;
  std::vector<std::shared_ptr<const Gain>> gains;
  Indices starts;              // each gain's first row
  std::vector<double> values;  // each row's fresh unknowns as filtered, and its innovation
};

// Smoothed state = filtered state + covariance * adjoint. The steps undo the filter's, in reverse.
class Adjoint {
 public:
  explicit Adjoint(Index size) : values_(Vector::Zero(size)) {}

  const Vector& values() const { return values_; }

  void step_back(const Gain& gain, const double* innovation) {
    const Measurement& m = *gain.measurement;
    excess_ = -Eigen::Map<const Vector>(innovation, m.rank());
    gain.update.add_transposed(values_.data(), excess_.data());
    excess_ = -excess_;
    channels_.setZero(count(m.channels));
    gain.observe.add(excess_.data(), channels_.data());
    m.slope.add_transposed(values_.data() + values_.size() - m.fresh(), channels_.data());
    earlier_.setZero(m.places);
    unpack(values_.data(), m.kept, earlier_.data());
    for (Index i = 0; i < channels_.size(); ++i) {
      for (const Term& term : m.channels[i]) earlier_[term.from] += term.weight * channels_[i];
    }
    values_.swap(earlier_);
  }

 private:
  Vector values_;
  Vector earlier_;
  Vector channels_;
  Vector excess_;
};

// The variances of the last `gaps` fresh unknowns, given the adjoint's covariance.
Vector gap_variances(const Gain& gain, const Matrix& adjoint, Index gaps) {
  const auto spread = gain.spread.matrix().rightCols(gaps);
  const Vector explained = product(adjoint, spread).cwiseProduct(spread).colwise().sum();
  return (spread.bottomRows(gaps).diagonal() - explained).cwiseMax(0);
}

// Where each site's gaps end among all gaps.
Indices gap_ends(const MatrixView& y) {
  Indices ends(y.cols());
  for (Index site = 0, total = 0; site < y.cols(); ++site) {
    if (std::isnan(y.col(site).sum())) total += y.col(site).array().isNaN().count();
    ends[site] = total;
  }
  return ends;
}

}  // namespace

Smoothed smooth(const Problem& problem, const SmootherOptions& options) {
  const System& system = problem.system;
  Indices ends = gap_ends(problem.y);
  Smoothed result;
  result.hidden.setZero(system.lead + problem.y.rows(), system.hidden);
  result.gaps.resize(ends.back());
  result.gap_variances.resize(options.variances ? ends.back() : 0);

  Filter filter(problem, options.steady);
  const Cells start = filter.cells();
  std::vector<Filter> saved{filter};
  Tape tape(filter, options, &result);
  while (!filter.done()) {
    saved.push_back(filter);
    tape.gains.clear();
    tape = Tape(filter, options, &result);
  }

  const Index size = filter.mean().size();
  Adjoint adjoint(size);
  // The adjoint's covariance is needed back to the first gap.
  Index wanted = result.gap_variances.size();
  Matrix covariance = wanted > 0 ? Matrix::Zero(size, size) : Matrix();
  for (Index row = problem.y.rows() - 1; row >= 0; --row) {
    if (row < tape.first) {
      saved.pop_back();
      tape = Tape(saved.back(), options, nullptr);
    } else if (row < tape.starts.back()) {
      tape.starts.pop_back();
      tape.gains.pop_back();
    }
    const Gain& gain = *tape.gains.back();
    const Measurement& m = *gain.measurement;
    const Index earlier = count(tape.values) - m.fresh() - m.rank();
    double* fresh = tape.values.data() + earlier;
    gain.spread.add_transposed(adjoint.values().data(), fresh);
    for (Index k = 0; k < system.hidden; ++k) result.hidden(system.lead + row, k) = fresh[k];
    const Index gaps = m.fresh() - system.hidden;
    const Vector variances = wanted > 0 ? gap_variances(gain, covariance, gaps) : Vector();
    for (Index g = 0; g < gaps; ++g) {
      const Index gap = --ends[m.next[count(m.next) - gaps + g].series - system.hidden];
      result.gaps[gap] = fresh[system.hidden + g];
      if (wanted > 0) result.gap_variances[gap] = variances[g];
    }
    wanted -= gaps;
    if (wanted > 0) {
      problem.workers.poll();
      covariance = gain.step_back(covariance);
    }
    adjoint.step_back(gain, fresh + m.fresh());
    tape.values.resize(earlier);
  }
  for (Index place = 0; place < count(start); ++place) {
    result.hidden(system.lead - start[place].age, start[place].series) = adjoint.values()[place];
  }
  return result;
}

}  // namespace msgm
