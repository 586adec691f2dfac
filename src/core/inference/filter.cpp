#include "core/inference/filter.h"

#include <algorithm>
#include <cmath>

namespace msgm {

namespace {

constexpr Index kCachedRows = 128;
// A wide record reads this many cached parts at once, for the threads to share.
constexpr Index kWideRecord = 1000;
constexpr Index kWideParts = 4;

double sum_terms(const Equation& terms, const double* values, Index stride) {
  double sum = 0;
  for (const Term& term : terms) sum += term.weight * values[term.from * stride];
  return sum;
}

}  // namespace

Filter::Block::Block(const Problem& problem, Index first) {
  const System& system = problem.system;
  const Index width = std::max(kCachedRows, system.lead);
  const Index parts = system.size() > kWideRecord ? kWideParts : 1;
  rows = system.split({first, std::min(first + parts * width, problem.y.rows())}).front();
  pull.resize(rows.size() + 8, system.size());  // so that a row does not share one cache set
  squares.setZero(rows.size());
  gaps.resize(rows.size());
  problem.workers.for_blocks(rows.size(), width, [&](Range part) {
    Matrix values(system.lead + part.size(), system.size());
    problem.load({first + part.begin - system.lead, first + part.end}, values);
    auto out = pull.middleRows(part.begin, part.size());
    problem.residuals(values, {first + part.begin, first + part.end}, true, out);
    system.equations(first).whiten(out);
    for (Index i = 0; i < out.cols(); ++i) {
      squares.segment(part.begin, part.size()) += out.col(i).cwiseAbs2();
    }
    system.equations(first).whiten_transposed(out);
    for (Index site = 0; site < system.sites(); ++site) {
      const auto column = problem.y.col(site).segment(first + part.begin, part.size());
      for (Index t = 0, end = std::isnan(column.sum()) ? part.size() : 0; t < end; ++t) {
        if (std::isnan(column[t])) gaps[part.begin + t].push_back(system.hidden + site);
      }
    }
  });
}

Filter::Filter(const Problem& problem, double steady) : problem_(&problem), tolerance_(steady) {
  const System& system = problem.system;
  for (Index age = system.lead; age > 0; --age) {
    for (Index series = 0; series < system.hidden; ++series) {
      if (age <= system.depth[series]) start_.push_back({series, age});
    }
  }
  mean_.setZero(count(start_));
  covariance_.setIdentity(count(start_), count(start_));
}

void Filter::advance() {
  if (!block_ || row_ == block_->rows.end) block_ = std::make_shared<const Block>(*problem_, row_);
  advance_gain(block_->gaps[row_ - block_->rows.begin]);
  advance_mean();
  ++row_;
}

void Filter::advance_gain(const Indices& gaps) {
  const System& system = problem_->system;
  const bool repeats = same_cells_ && row_ > system.opening && gaps == last_gaps_;
  if (repeats && steady_) return;
  problem_->workers.poll();
  const auto measurement = repeats
                               ? gain_->measurement
                               : std::make_shared<const Measurement>(system, row_, cells(), gaps);
  same_cells_ = repeats || measurement->next == cells();
  last_gaps_ = gaps;
  const Eigen::ArrayXd before = covariance_.diagonal();
  gain_ = std::make_shared<const Gain>(measurement, covariance_, problem_->workers);
  steady_ = repeats &&
            ((covariance_.diagonal().array() - before).abs() <= tolerance_ * before + 1e-16).all();
}

void Filter::advance_mean() {
  const Measurement& m = *gain_->measurement;
  const Index row = row_ - block_->rows.begin;
  information_.resize(count(m.effects));
  for (Index i = 0; i < information_.size(); ++i) {
    information_[i] = -sum_terms(m.effects[i], &block_->pull(row, 0), block_->pull.rows());
  }
  reduced_.setZero(m.rank() + m.fresh());
  m.reduce.add_transposed(information_.data(), reduced_.data());
  channels_.resize(count(m.channels));
  for (Index i = 0; i < channels_.size(); ++i) {
    channels_[i] = sum_terms(m.channels[i], mean_.data(), 1);
  }

  next_.resize(count(m.next));
  next_.tail(m.fresh()).setZero();
  double* fresh = pack(mean_.data(), m.kept, next_.data());
  m.factor.add(reduced_.data() + m.rank(), fresh);
  m.slope.add(channels_.data(), fresh);
  channels_ = -channels_;
  innovation_.setZero(m.rank());
  gain_->whiten.add_transposed(reduced_.data(), innovation_.data());
  gain_->observe.add_transposed(channels_.data(), innovation_.data());
  gain_->update.add(innovation_.data(), next_.data());
  mean_.swap(next_);

  squares_ += block_->squares[row] - reduced_.squaredNorm() + innovation_.squaredNorm();
  log_determinant_ += gain_->log_determinant;
}

}  // namespace msgm
