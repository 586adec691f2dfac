#ifndef MSGM_CORE_INFERENCE_FILTER_H
#define MSGM_CORE_INFERENCE_FILTER_H

#include "core/inference/gain.h"

namespace msgm {

// One segment's filtering problem. `drive` is input_drive() for its rows.
struct Problem {
  Problem(const Model& model, const MatrixView& y, const MatrixView& drive, const Workers& workers);

  ZoneSystem zones;
  Operator transition;
  Evidence evidence;
  Matrix drive;  // zone x row, through the same-time links
  Workers workers;
  // The covariance is steady once no variance moves by more than this share in a row.
  double tolerance = 1e-11;
};

// The exact Kalman filter. While the pattern of gaps repeats, the covariance settles and is then
// left alone, so that a row costs O(K^2 P). A copy resumes from the same row.
class Filter {
 public:
  explicit Filter(const Problem& problem);

  Index row() const { return row_; }  // the next to be read
  bool done() const { return row_ == problem_->evidence.rows(); }
  void advance();

  // The state given the rows read.
  Eigen::Map<const Vector> mean() const { return {mean_.data(), covariance_.rows()}; }
  const Matrix& covariance() const { return covariance_; }

  // Of the last row read.
  const std::shared_ptr<const Gain>& gain() const { return gain_; }
  const std::vector<double>& innovation() const { return innovation_; }

  // -2 log likelihood = squares + log_determinant + log(2 pi) for each observed value.
  double squares() const { return squares_; }
  double log_determinant() const { return log_determinant_; }

 private:
  void advance_gain();
  void predict();
  void update();

  const Problem* problem_;
  Index row_ = 0;
  bool steady_ = false;
  Matrix covariance_;
  std::shared_ptr<const Gain> gain_;
  std::vector<double> mean_;
  std::vector<double> predicted_;
  std::vector<double> innovation_;
  std::vector<double> scratch_;
  std::vector<double> reduced_;
  double squares_ = 0;
  double log_determinant_ = 0;
};

}  // namespace msgm

#endif
