#include "core/links/travel_time.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/regression.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

constexpr Index kTerms = 3;  // a Gaussian, and its derivatives by its centre and its width
constexpr int kRounds = 2;
constexpr int kSteps = 2;

// Convection with diffusion skews a pulse. This is the Gaussian in the cube root of the lag, which
// is close to a gamma density (Wilson and Hilferty).
Matrix gaussian_terms(const Shape& shape, Range lags) {
  Matrix terms(lags.size(), kTerms);
  const double unit = shape.centre + 1;
  const Eigen::ArrayXd ratios =
      Eigen::ArrayXd::LinSpaced(lags.size(), as_real(lags.begin + 1), as_real(lags.end)) / unit;
  const Eigen::ArrayXd offsets = 3 * (ratios.pow(1.0 / 3) - 1) * unit / shape.width;
  terms.col(0) = (-offsets.square().min(200) / 2).exp();
  terms.col(1) = terms.col(0).array() * offsets;
  terms.col(2) = terms.col(1).array() * offsets;
  return terms;
}

// The transfer function with one reservoir.
class Transfer {
 public:
  Transfer(const Matrix& senders, Range rows, Range lags, std::vector<Shape> shapes)
      : senders_(senders), rows_(rows), lags_(lags), starts_(shapes), shapes_(std::move(shapes)) {}

  // Gauss-Newton steps on the shapes. `target` is the whitened level.
  void fit(double memory, const Noise& noise, const Vector& target, const Vector& weights) {
    memory_ = memory;
    const Matrix stored = through_reservoir(senders_, memory);
    for (int step = 0; step < kSteps; ++step) {
      if (slopes_.size() > 0) move_shapes();
      regress(stored, noise, target, weights);
    }
  }

  const Vector& residual() const { return residual_; }
  Vector fitted() const { return product(plain_, slopes_.head(plain_.cols())); }

  // The delta method on the kernel's mean, with a sandwich from blocks of rows.
  Travel travel(Index link, const Vector& weights, double* inflation) const {
    const Shape& shape = shapes_[link];
    const Range support = shape.support(lags_);
    const Matrix terms = gaussian_terms(shape, support);
    const Vector lags =
        Vector::LinSpaced(support.size(), as_real(support.begin), as_real(support.end - 1));
    const double mass = terms.col(0).sum();
    const double mean = terms.col(0).dot(lags) / mass;
    const Vector offsets = lags.array() - mean;
    const auto slopes = slopes_.segment(kTerms * link, kTerms);
    const double gain = terms.colwise().sum().dot(slopes);
    if (!(gain > 0)) return {};
    Vector gradient = Vector::Zero(slopes_.size());
    gradient.segment(kTerms * link, kTerms) = cross(terms, offsets) / gain;
    const double shift = gradient.dot(slopes_);
    // A kernel that differentiates its input undoes the reservoir, and is then no fit of one.
    if (memory_ > shape.width && shift < -shape.width - memory_ / 4) return {};
    const Vector pull = weights.cwiseProduct(residual_);
    const auto variance_along = [&](const Vector& direction) {
      const Vector lever = product(white_, solve_regression(gram_, direction));
      const double textbook = lever.cwiseAbs2().dot(weights) * pull.dot(residual_) /
                              as_real((weights.array() > 0).count());
      const double robust =
          std::max(textbook, block_variance(lever.cwiseProduct(pull), 2 * support.size()));
      return std::pair(robust, robust / (textbook + 1e-300));
    };
    const auto [variance, excess] = variance_along(gradient);
    *inflation = std::max(*inflation, excess);
    // The kernel's projection on its Gaussian, which is better determined than its sum.
    gradient.segment(kTerms * link, kTerms) = cross(terms, terms.col(0));
    const double score = gradient.dot(slopes_) / std::sqrt(variance_along(gradient).first + 1e-300);
    const double delay = std::max(mean + std::clamp(shift, -shape.width, shape.width), 0.0);
    // Sampling spreads even a pure delay over one step.
    const double spread =
        std::sqrt(std::max(terms.col(0).dot(offsets.cwiseAbs2()) / mass, 1.0 / 12));
    const double skew = tuning::kSkewError * spread * spread / (delay + 1);
    // The reservoirs tried are some way apart, which leaves an even error over that step. The
    // kernel itself can hide a short one.
    const double rounding = std::pow(std::max(memory_, spread) / 2, 2) / 12;
    return {delay + memory_, std::sqrt(variance + shift * shift + skew * skew + rounding), delay,
            score, spread};
  }

 private:
  void move_shapes() {
    for (Index link = 0; link < count(shapes_); ++link) {
      Shape& shape = shapes_[link];
      const auto slopes = slopes_.segment(kTerms * link, kTerms);
      const double gain = slopes[0] + slopes[2];
      if (gain == 0) continue;
      const Shape& start = starts_[link];
      shape.centre =
          std::clamp(shape.centre + shape.width * std::clamp(slopes[1] / gain, -1.0, 1.0),
                     std::max(start.centre - 1 - start.width, as_real(lags_.begin)),
                     std::min(start.centre + 2 + 2 * start.width, as_real(lags_.end - 1)));
      shape.width = std::clamp(shape.width * std::exp(std::clamp(slopes[2] / gain, -0.5, 0.5)),
                               std::max(start.width / 2, tuning::kLeastWidth), 3 * start.width);
    }
  }

  void regress(const Matrix& stored, const Noise& noise, const Vector& target,
               const Vector& weights) {
    plain_.setZero(rows_.size(), kTerms * count(shapes_));
    for (Index link = 0; link < count(shapes_); ++link) {
      const Range support = shapes_[link].support(lags_);
      Regressors lagged;
      append_lags(lagged, stored, {link}, support);
      add_fitted(lagged, gaussian_terms(shapes_[link], support), rows_,
                 plain_.middleCols(kTerms * link, kTerms));
    }
    white_.setOnes(rows_.size(), plain_.cols() + 1);  // the last takes up a trend
    for (Index j = 0; j < plain_.cols(); ++j) white_.col(j) = noise.whiten(plain_.col(j));
    const Matrix weighted = weights.asDiagonal() * white_;
    gram_ = cross(weighted, white_);
    slopes_ = solve_regression(gram_, cross(weighted, target));
    residual_ = target - product(white_, slopes_);
  }

  const Matrix& senders_;
  Range rows_;
  Range lags_;
  std::vector<Shape> starts_;  // where the search saw the links, which a weak one must stay near
  std::vector<Shape> shapes_;
  double memory_ = 0;
  Matrix plain_;
  Matrix white_;
  Matrix gram_;
  Vector slopes_;
  Vector residual_;
};

// 1 / max(1, (value / limit)^2), for the most extreme of each row's values.
Vector row_weights(const MatrixView& values, const Vector& usable, double clip) {
  Eigen::ArrayXd sizes = Eigen::ArrayXd::Ones(values.rows());
  for (Index j = 0; j < values.cols() && std::isfinite(clip); ++j) {
    const Vector column = values.col(j).cwiseProduct(usable);
    sizes = sizes.max(column.array().abs() / (clip * robust_scale(column, usable.sum()) + 1e-100));
  }
  return usable.array() / sizes.square();
}

// The rows in which the receiver is observed, and each sender was not far from its delay before.
Vector usable_rows(const NodeSeries& series, const std::vector<Link*>& inflows, Range lags) {
  const Index size = series.levels.rows();
  Vector usable = indicator(series.runs[inflows[0]->to], size);
  for (const Link* link : inflows) {
    const Range support = link->shape.support(lags);
    const Index bridged = std::max(support.size(), usual_spacing(series.runs[link->from]));
    Vector known = Vector::Zero(size);
    for (const auto [first, end] :
         observed_runs(interpolate(series.levels.col(link->from), bridged))) {
      const Range rows{first + support.end, std::min(end + support.begin, size)};
      if (rows.size() > 0) known.segment(rows.begin, rows.size()).setOnes();
    }
    // A sender that seldom overlaps would take the others' rows away.
    if (2 * known.dot(usable) > usable.sum() || inflows.size() == 1)
      usable.array() *= known.array();
  }
  return usable;
}

}  // namespace

void fit_travel_times(const NodeSeries& series, const std::vector<Link*>& inflows, Range lags,
                      double clip) {
  if (inflows.empty()) return;
  const Index size = series.levels.rows();
  const Vector level = series.levels.col(inflows[0]->to);
  const Vector usable = usable_rows(series, inflows, lags);
  if (usable.sum() <= as_real(kTerms * count(inflows) + tuning::kSingleLags)) return;
  Matrix senders(series.lead + size, count(inflows));
  std::vector<Shape> shapes;
  for (Index j = 0; j < count(inflows); ++j) {
    senders.col(j).tail(size) =
        carry_forward(interpolate(series.levels.col(inflows[j]->from), size), 0);
    senders.col(j).head(series.lead).setConstant(senders(series.lead, j));
    shapes.push_back(inflows[j]->shape);
  }

  const Transfer start(senders, series.rows(), lags, shapes);
  std::array<Transfer, 4> fits{start, start, start, start};
  Index tried = 0;
  Eigen::Array4d squares;
  Vector weights;
  Index best = 0;
  for (int round = 0; round < kRounds; ++round) {
    const Vector left = round == 0 ? level : Vector(level - fits[best].fitted());
    const Noise noise(left, usable, clip);
    const Vector target = noise.whiten(level);
    Matrix extremes(size, 1 + senders.cols());
    extremes.col(0) = noise.whiten(left);
    for (Index j = 0; j < senders.cols(); ++j) {
      // The size of the sender's innovations over the lags that reach a row.
      const Range support = shapes[j].support(lags);
      Vector sizes = Vector::Zero(senders.rows());
      sizes.tail(size) = noise.rest
                             .residuals(senders.col(j).tail(size) -
                                        noise.first_order.persistence() *
                                            senders.col(j).segment(series.lead - 1, size))
                             .cwiseAbs();
      extremes.col(1 + j).setZero();
      add_terms(kernel_terms(0, support.begin, Vector::Ones(support.size())), sizes, series.rows(),
                1, extremes.col(1 + j).data());
    }
    weights = row_weights(extremes, usable, clip);
    const double memory = std::clamp(noise.memory(), 0.0, as_real(size / tuning::kRowsPerLag));
    // A trend gives the noise a memory that is no reservoir's, and hides that of a brief one.
    const double brief = 1 + shapes[0].width;
    const std::array<double, 4> memories{0, memory / 2, memory, brief};
    tried = memory < tuning::kMostStored * brief ? 3 : 4;
    squares.setConstant(kInfinity);
    for (Index i = 0; i < tried; ++i) {
      fits[i].fit(memories[i], noise, target, weights);
      squares[i] = fits[i].residual().cwiseAbs2().dot(weights) + 1e-300;
    }
    squares.minCoeff(&best);
  }

  for (Index link = 0; link < count(inflows); ++link) {
    double inflation = 1;
    std::array<Travel, 4> travels;
    for (Index i = 0; i < tried; ++i) travels[i] = fits[i].travel(link, weights, &inflation);
    Eigen::Array4d times = Eigen::Array4d::Zero();
    Eigen::Array4d errors = times;
    Eigen::Array4d misfits = Eigen::Array4d::Constant(kInfinity);
    for (Index i = 0; i < tried; ++i) {
      if (std::isnan(travels[i].time)) continue;
      times[i] = travels[i].time;
      errors[i] = travels[i].error;
      misfits[i] = squares[i];
    }
    // Shared forcing is judged without the brief reservoir, which can pass for the start of any.
    Index plain = 0;
    if (std::isinf(misfits.head(3).minCoeff(&plain))) continue;
    misfits.minCoeff(&best);
    Eigen::Array4d chances = (misfits / misfits[best]).pow(-usable.sum() / (2 * inflation));
    chances /= chances.sum();
    Travel travel = travels[best];
    travel.score = travels[plain].score;
    travel.slow = travels[plain].time > tuning::kMostStored * (travels[plain].delay + 1);
    travel.time = (chances * times).sum();
    travel.error = std::sqrt((chances * (errors.square() + (times - travel.time).square())).sum());
    if (travel.error < std::max(2 * travel.time, 1.0)) inflows[link]->travel = travel;
  }
}

}  // namespace msgm
