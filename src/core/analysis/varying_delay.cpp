#include "core/analysis/varying_delay.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/regression.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

constexpr int kRounds = 3;
constexpr int kSteps = 8;
constexpr double kSettled = 0.5;  // in deviance
constexpr double kLongestStep = 0.3;

// The roots of the rows' weights: one over the residuals' size nearby, and less for an outlier.
Vector row_scales(const Vector& residuals, const Vector& usable) {
  const double usual = robust_scale(residuals, usable.sum()) + 1e-100;
  Matrix sums(usable.size(), 2);
  sums << residuals.cwiseAbs().cwiseMin(tuning::kLargestShock * usual), usable;
  sums = through_reservoir(through_reservoir(sums, tuning::kSettledRows).colwise().reverse(),
                           tuning::kSettledRows)
             .colwise()
             .reverse();
  const Eigen::ArrayXd local = sums.col(0).array() / (sums.col(1).array() + 1e-100) + usual / 10;
  return usable.array() / local.max(residuals.array().abs() / tuning::kLevelClip);
}

class Receiver {
 public:
  Receiver(const VectorView& level, const MatrixView& waves, std::vector<Reach>& reaches)
      : reaches_(reaches), usable_(presence(level)), fixed_(1 + waves.cols() + count(reaches)) {
    Index columns = fixed_;
    Matrix present = Matrix::Zero(level.size(), count(reaches));
    for (const Reach& reach : reaches) {
      const auto longest =
          std::min(static_cast<Index>(std::exp(product(reach.design, reach.logs).maxCoeff()) +
                                      3 * reach.width),
                   level.size());
      usable_.head(longest).setZero();
      const Vector bridged =
          interpolate(reach.sender, std::max(longest, usual_spacing(observed_runs(reach.sender))));
      for (const auto [first, end] : rows_where(bridged, {{0, level.size()}}, true))
        usable_.segment(first, std::min(end + longest, level.size()) - first).setZero();
      senders_.push_back(interpolate(reach.sender, level.size()));
      if (product(reach.design, reach.logs).minCoeff() >
          std::log(tuning::kClearDelay + 2 * reach.width))
        present.col(count(firsts_)) = senders_.back();
      firsts_.push_back(columns);
      columns += reach.logs.size() + 3;
    }
    plain_.resize(level.size(), columns + 1);
    plain_.leftCols(fixed_) << Vector::Ones(level.size()), waves, present;
    plain_.rightCols(1) = level;
  }

  bool has_rows() const { return usable_.sum() > as_real(tuning::kRowsPerLag * plain_.cols()); }

  void fit() {
    Vector left = plain_.rightCols(1);
    for (int round = 0; round < kRounds; ++round) {
      noise_.emplace(left, usable_, tuning::kLevelClip);
      scales_ = row_scales(noise_->whiten(left).cwiseProduct(usable_), usable_);
      white_.resizeLike(plain_);
      for (Index j = 0; j < fixed_; ++j) whiten(j);
      whiten(plain_.cols() - 1);
      regress();
      descend();
      left = residual(plain_);
    }
    write_covariances();
  }

 private:
  void whiten(Index j) { white_.col(j) = noise_->whiten(plain_.col(j)).cwiseProduct(scales_); }
  Vector residual(const Matrix& columns) const {
    return columns.rightCols(1) - product(columns.leftCols(slopes_.size()), slopes_);
  }
  double variance() const { return squares_ / usable_.sum(); }

  // The gains, at the present delays.
  void regress() {
    Indices linear = sequence(fixed_);
    for (Index r = 0; r < count(reaches_); ++r) {
      const Matrix terms = arriving_terms(reaches_[r], senders_[r]);
      plain_.middleCols(firsts_[r], terms.cols()) = terms;
      for (const Index j : sequence(terms.cols(), firsts_[r])) whiten(j);
      linear.push_back(firsts_[r]);
    }
    gram_ = cross(white_, white_);
    const Partialled fit(gram_, linear, {gram_.rows() - 1});
    slopes_.setZero(gram_.rows() - 1);
    for (Index j = 0; j < count(linear); ++j) slopes_[linear[j]] = fit.slopes(j, 0);
    squares_ =
        std::max(fit.gram(0, 0), tuning::kLeastNoise * gram_(gram_.rows() - 1, gram_.rows() - 1)) +
        1e-300;
    gains_.setOnes(slopes_.size());
    for (Index r = 0; r < count(reaches_); ++r)
      gains_.segment(firsts_[r] + 1, reaches_[r].logs.size() + 2)
          .setConstant(reaches_[r].gain = slopes_[firsts_[r]]);
  }

  // Of the parameters, with a spread of 1 beforehand in each that is not linear.
  Matrix information() const {
    Matrix result = gains_.asDiagonal() * gram_.topLeftCorner(gains_.size(), gains_.size()) *
                    gains_.asDiagonal() / variance();
    for (Index r = 0; r < count(reaches_); ++r)
      result.diagonal().segment(firsts_[r] + 1, reaches_[r].logs.size() + 2).array() += 1;
    return result;
  }

  void descend() {
    double length = 1;
    for (int step = 0; step < kSteps; ++step) {
      const Vector pull =
          gains_.cwiseProduct(cross(white_.leftCols(gains_.size()), residual(white_))) / variance();
      Matrix held = information();
      // A memory or a width that rests at its least, and would go lower, stays there.
      for (Index r = 0; r < count(reaches_); ++r) {
        const Index j = firsts_[r] + 1 + reaches_[r].logs.size();
        if (reaches_[r].width <= tuning::kLeastWidth && pull[j] < 0) held(j, j) *= 1e8;
        if (reaches_[r].memory <= 0 && pull[j + 1] < 0) held(j + 1, j + 1) *= 1e8;
      }
      const Vector move = length * solve_regression(held, pull);
      if (move.dot(pull) < kSettled) return;
      const std::vector<Reach> before = reaches_;
      const double squares = squares_;
      for (Index r = 0; r < count(reaches_); ++r) {
        Reach& reach = reaches_[r];
        const Index size = reach.logs.size();
        Vector own = move.segment(firsts_[r] + 1, size + 2);
        own *= std::min({1.0, kLongestStep / own.head(size).cwiseAbs().maxCoeff(),
                         3 * kLongestStep / std::abs(own[size])});
        reach.logs += own.head(size);
        reach.width = std::clamp(reach.width * std::exp(own[size]), tuning::kLeastWidth,
                                 as_real(tuning::kLongestDelay));
        reach.memory = std::max(reach.memory + own[size + 1], 0.0);
      }
      regress();
      if (squares_ <= squares) continue;
      reaches_ = before;
      regress();
      length /= 3;
    }
  }

  void write_covariances() {
    const Matrix inverse =
        solve_regression(information(), Matrix::Identity(gains_.size(), gains_.size()));
    const Vector errors =
        variance_inflation(product(white_.leftCols(gains_.size()), gains_.asDiagonal() * inverse),
                           residual(white_), variance(), usable_.size() / 40 + 1)
            .cwiseSqrt();
    const Matrix covariance = errors.asDiagonal() * inverse * errors.asDiagonal();
    for (Index r = 0; r < count(reaches_); ++r) {
      const Index size = reaches_[r].logs.size() + 3;
      reaches_[r].covariance = covariance.block(firsts_[r], firsts_[r], size, size);
    }
  }

  std::vector<Reach>& reaches_;
  std::vector<Vector> senders_;
  Vector usable_;
  Index fixed_;
  Indices firsts_;  // the first column of each reach
  std::optional<Noise> noise_;
  Vector scales_;
  Matrix plain_;  // a level, the waves, each reach's terms, and last the receiver
  Matrix white_;
  Matrix gram_;
  Vector slopes_;
  Vector gains_;  // from the columns' weights to the parameters
  double squares_ = 0;
};

}  // namespace

Curve seek_curve(const VectorView& receiver, const Reach& reach, Range delays) {
  constexpr std::array<double, 4> kScores{-1.3, -0.35, 0.35, 1.3};  // the middles of four quarters
  const Index rows = receiver.size();
  const bool sloped = reach.design.cols() > 1;
  const Index longest = std::min(3 * delays.end, rows - 1);
  const auto even = [](const VectorView& series) {
    const FirstOrder model(series);
    const Vector innovations = model.innovations(series, kInfinity);
    return Vector(innovations.cwiseProduct(row_scales(innovations, presence(series))).normalized());
  };
  const Vector arriving = even(receiver);
  const Vector leaving = even(reach.sender);
  // Lag x quarter: the running sums of the standard scores.
  Matrix sums = Matrix::Zero(longest + 1, sloped ? count(kScores) : 1);
  for (Index band = 0; band < sums.cols(); ++band) {
    Vector padded = Vector::Zero(longest + rows);
    padded.tail(rows) = leaving;
    if (sloped) {
      const Eigen::ArrayXd quarter = (reach.design.col(1).array() / 0.7 + 2).floor().max(0).min(3);
      padded.tail(rows) = (quarter == as_real(band)).select(leaving, 0);
    }
    Regressors past;
    for (Index lag = 0; lag < longest; ++lag) past.push_back({padded.data() + longest, lag});
    sums.col(band).tail(longest) =
        sum_products(past, {{arriving.data(), 0}}, {{0, rows}}) * std::sqrt(as_real(rows));
    for (Index lag = 1; lag <= longest; ++lag) sums(lag, band) += sums(lag - 1, band);
  }
  const auto score_of = [&](double middle, double slope) {
    double score = 0;
    for (Index band = 0; band < sums.cols(); ++band) {
      const double delay = middle * std::exp(slope * kScores[band]);
      const Index first = std::min<Index>(std::lround(0.87 * delay), longest - 1);
      const Index end = std::min<Index>(std::lround(1.15 * delay) + 1, longest);
      score += (sums(end, band) - sums(first, band)) / std::sqrt(as_real(end - first));
    }
    return score;
  };
  Curve best;
  for (double middle = as_real(delays.begin); middle < as_real(delays.end); middle *= 1.05) {
    for (int step = sloped ? -8 : 0; step <= (sloped ? 2 : 0); ++step) {
      const double slope = 0.06 * step;
      const double score = score_of(middle, slope);
      if (score > best.score && middle * std::exp(-1.3 * std::abs(slope)) > 2 &&
          score_of(middle / 2, slope) < tuning::kDeadTime * score)
        best = {middle, slope, score};
    }
  }
  return best;
}

void fit_varying_delays(const VectorView& receiver, const MatrixView& waves,
                        std::vector<Reach>& reaches) {
  Receiver regression(receiver, waves, reaches);
  if (regression.has_rows()) regression.fit();
}

}  // namespace msgm
