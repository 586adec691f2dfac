#include "core/inference/filter.h"

#include <algorithm>

namespace msgm {

Problem::Problem(const Model& model, const MatrixView& y, const MatrixView& drive,
                 const Workers& workers)
    : zones(model),
      transition(zones.transition),
      evidence(model, y, workers),
      drive(outer(drive, zones.mixing).transpose()),
      workers(workers) {}

Filter::Filter(const Problem& problem)
    : problem_(&problem),
      covariance_(Matrix::Identity(problem.zones.size(), problem.zones.size())),
      mean_(problem.zones.size(), 0.0),
      predicted_(problem.zones.heads.size()) {}

void Filter::advance() {
  advance_gain();
  predict();
  update();
  ++row_;
}

void Filter::advance_gain() {
  const bool repeats = problem_->evidence.repeats_design(row_);
  if (repeats && steady_) {
    if (row_ % 1024 == 0) problem_->workers.poll();
    return;
  }
  problem_->workers.poll();
  const Vector before = covariance_.diagonal();
  gain_ = std::make_shared<const Gain>(advance_covariance(
      covariance_, problem_->zones,
      repeats ? gain_->measurement
              : std::make_shared<const Measurement>(problem_->evidence, problem_->zones, row_),
      problem_->workers));
  steady_ = repeats && ((covariance_.diagonal() - before).array().abs() <=
                        problem_->tolerance * before.array() + 1e-16)
                           .all();
}

void Filter::predict() {
  std::copy_n(problem_->drive.col(row_).data(), predicted_.size(), predicted_.begin());
  problem_->transition.add_transposed(mean_.data(), predicted_.data());
  problem_->zones.push(predicted_.data(), mean_.data());
}

void Filter::update() {
  const Measurement& measurement = *gain_->measurement;
  const Index active = count(measurement.active);
  const Index rank = measurement.observe.cols();
  const auto gather_negated = [&] {
    for (Index i = 0; i < active; ++i) scratch_[i] = -mean_[measurement.active[i]];
  };
  scratch_.resize(active + measurement.fresh);
  problem_->evidence.information(row_, scratch_.data());
  reduced_.assign(rank + measurement.fresh, 0.0);
  measurement.reduce.add_transposed(scratch_.data(), reduced_.data());

  innovation_.assign(rank, 0.0);
  gain_->whiten.add_transposed(reduced_.data(), innovation_.data());
  gather_negated();
  gain_->observe.add_transposed(scratch_.data(), innovation_.data());
  gain_->update.add(innovation_.data(), mean_.data());

  double squares = problem_->evidence.squares(row_);
  for (const double value : reduced_) squares -= value * value;
  for (const double value : innovation_) squares += value * value;
  squares_ += squares;
  log_determinant_ += gain_->log_determinant;

  if (measurement.fresh + measurement.expired == 0) return;
  gather_negated();
  const auto oldest = mean_.begin() + problem_->zones.size();
  mean_.erase(oldest, oldest + measurement.expired);
  mean_.resize(mean_.size() + measurement.fresh, 0.0);
  double* fresh = mean_.data() + mean_.size() - measurement.fresh;
  measurement.fresh_factor.add(reduced_.data() + rank, fresh);
  measurement.fresh_slope.add(scratch_.data(), fresh);
}

}  // namespace msgm
