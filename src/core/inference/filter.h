#ifndef MSGM_CORE_INFERENCE_FILTER_H
#define MSGM_CORE_INFERENCE_FILTER_H

#include "core/inference/gain.h"

namespace msgm {

// The covariance is steady once no variance moves by more than this share in a row.
constexpr double kExactlySteady = 1e-11;

// The exact Kalman filter. While the pattern of gaps repeats, the covariance settles and is then
// left alone, so that a row's cost is linear in the state. A copy resumes from the same row.
class Filter {
 public:
  explicit Filter(const Problem& problem, double steady = kExactlySteady);

  Index row() const { return row_; }  // the next to be read
  bool done() const { return row_ == problem_->y.rows(); }
  void advance();

  // The state given the rows read.
  const Cells& cells() const { return gain_ ? gain_->measurement->next : start_; }
  const Vector& mean() const { return mean_; }
  const Matrix& covariance() const { return covariance_; }

  // Of the last row read.
  const std::shared_ptr<const Gain>& gain() const { return gain_; }
  const Vector& innovation() const { return innovation_; }

  // -2 log likelihood = squares + log_determinant + log(2 pi) for each observed value.
  double squares() const { return squares_; }
  double log_determinant() const { return log_determinant_; }

 private:
  // The part of some rows that is known.
  struct Block {
    Block(const Problem& problem, Index first);

    Range rows;
    Matrix pull;     // (noise precision) (known residuals)
    Vector squares;  // of the known residuals, whitened
    std::vector<Indices> gaps;
  };

  void advance_gain(const Indices& gaps);
  void advance_mean();

  const Problem* problem_;
  double tolerance_;
  Index row_ = 0;
  Cells start_;
  std::shared_ptr<const Block> block_;
  Indices last_gaps_;
  bool same_cells_ = false;  // before and after the last row
  bool steady_ = false;
  Matrix covariance_;
  std::shared_ptr<const Gain> gain_;
  Vector mean_;
  Vector innovation_;
  Vector next_;
  Vector channels_;
  Vector information_;
  Vector reduced_;
  double squares_ = 0;
  double log_determinant_ = 0;
};

}  // namespace msgm

#endif
