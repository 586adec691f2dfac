#include "core/responses/site_regression.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/tuning.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

constexpr Index kTerms = GammaKernel::kTerms;
constexpr int kRounds = 4;
constexpr int kSteps = 20;
constexpr double kSettled = 0.3;    // in deviance
constexpr double kLongestStep = 1;  // in a log mean or log shape
constexpr double kShortestMean = 0.1;
constexpr double kLeastShape = 0.3;
constexpr double kMostShape = 60;  // narrower than this, a kernel falls between its knots
constexpr Index kBlocks = 40;

Vector standardised(const VectorView& y, const Vector& mask, double& scale) {
  const Vector seen = zeroed(y);
  const double mean = seen.sum() / mask.sum();
  scale = (seen - mean * mask).norm() / std::sqrt(mask.sum()) + 1e-300;
  return (y.array() - mean) / scale;
}

// A kernel's log mean and log shape from the priors' centres, in the priors' spreads.
const Eigen::Array2d kSpreads{tuning::kLogMeanSpread, tuning::kLogShapeSpread};
Eigen::Array2d prior_scores(const Gamma& gamma, Index rows) {
  return Eigen::Array2d(std::log(gamma.mean / std::cbrt(as_real(rows))),
                        std::log(gamma.shape) - tuning::kUsualLogShape) /
         kSpreads;
}

}  // namespace

SiteRegression::SiteRegression(const VectorView& y, const MatrixView& waves, const Inputs& inputs,
                               Range rows)
    : mask_(presence(y)),
      observed_(mask_.sum()),
      waves_(waves),
      inputs_(&inputs),
      rows_(rows),
      noise_(y, mask_, kInfinity),
      sources_(inputs, {}),
      squares_(observed_) {
  y_ = standardised(y, mask_, scale_);
  rebuild();
  refine();
}

Indices SiteRegression::linear_columns() const {
  Indices columns = sequence(fixed());
  for (Index part = 0; part < count(parts_); ++part) columns.push_back(column(part));
  return columns;
}

// The noise's later lags are used where they stand for sensor noise. Where they stand for a smooth
// misfit of the kernels, whitening by them would leave the fit to the record's finest wiggles.
Vector SiteRegression::whiten(const VectorView& series) const {
  if (noise_.rest.mean_lag() > 0) return noise_.first_order.differences(series);
  return noise_.whiten(series).cwiseProduct(mask_);
}

void SiteRegression::write_part(Index part) {
  GammaKernel(parts_[part].gamma)
      .convolve(sources_.of(parts_[part].input), rows_, plain_.middleCols(column(part), kTerms));
  for (const Index j : sequence(kTerms, column(part))) white_.col(j) = whiten(plain_.col(j));
}

// The start lasts as long as the slowest response, but is not left to take up a trend.
void SiteRegression::rebuild() {
  double slowest = 0;
  for (const Part& part : parts_)
    slowest = std::max(slowest, as_real(part.gamma.dead) + part.gamma.mean);
  slowest = std::min(2 * slowest, as_real(rows_.end) / tuning::kRowsPerLag);
  starts_ =
      parts_.empty() ? 0 : 1 + static_cast<Index>(std::log(std::max(slowest, 1.0)) / std::log(3));
  plain_.resize(y_.size(), column(count(parts_)) + 1);
  white_.resizeLike(plain_);
  plain_.leftCols(fixed()) << Vector::Ones(y_.size()), waves_, start_terms(starts_, rows_);
  plain_.rightCols(1) = y_;
  for (Index j = 0; j < fixed(); ++j) white_.col(j) = whiten(plain_.col(j));
  white_.rightCols(1) = whiten(y_);
  for (Index part = 0; part < count(parts_); ++part) write_part(part);
  solve_gains();
}

// The prior gives each term of the start the size of the whole series.
void SiteRegression::solve_gains() {
  gram_.setZero(white_.cols(), white_.cols());
  add_lower_gram(white_, gram_);
  gram_.triangularView<Eigen::StrictlyUpper>() = gram_.transpose();
  gram_.diagonal().segment(fixed() - starts_, starts_).array() += squares_ / observed_;
  const Indices linear = linear_columns();
  const Partialled fit(gram_, linear, {gram_.rows() - 1});
  slopes_.setZero(gram_.rows() - 1);
  for (Index j = 0; j < count(linear); ++j) slopes_[linear[j]] = fit.slopes(j, 0);
  for (Index part = 0; part < count(parts_); ++part) parts_[part].gain = slopes_[column(part)];
  squares_ = std::max(fit.gram(0, 0), observed_ * tuning::kLeastNoise);
}

double SiteRegression::objective() const {
  double sum = deviance();
  for (const Part& part : parts_) sum += prior_scores(part.gamma, rows_.end).square().sum();
  return sum;
}

// From the columns' weights to the parameters.
Vector SiteRegression::slope_scales() const {
  Vector scales = Vector::Ones(slopes_.size());
  for (Index part = 0; part < count(parts_); ++part)
    scales.segment(column(part) + 1, 2).setConstant(parts_[part].gain);
  return scales;
}

// Half the objective's second derivatives, by Gauss and Newton.
Matrix SiteRegression::curvature() const {
  const Vector scales = slope_scales();
  Matrix result = scales.asDiagonal() * gram_.topLeftCorner(scales.size(), scales.size()) *
                  scales.asDiagonal() * (observed_ / squares_);
  for (Index part = 0; part < count(parts_); ++part)
    result.diagonal().segment(column(part) + 1, 2).array() += kSpreads.square().inverse();
  return result;
}

Vector SiteRegression::residual(const Matrix& columns) const {
  return columns.rightCols(1) - product(columns.leftCols(slopes_.size()), slopes_);
}

double SiteRegression::simulation_squares() const {
  Vector left = residual(plain_);
  left = zeroed(left);
  return left.squaredNorm() - std::pow(left.sum(), 2) / observed_;
}

// Levenberg's damping keeps each step within reach of the linearisation.
void SiteRegression::descend() {
  double damping = 0;
  for (int step = 0; step < kSteps && !parts_.empty(); ++step) {
    const Index size = slopes_.size();
    Vector pull = slope_scales().cwiseProduct(gram_.col(size).head(size) -
                                              product(gram_.topLeftCorner(size, size), slopes_)) *
                  (observed_ / squares_);
    Matrix damped = curvature();
    for (Index part = 0; part < count(parts_); ++part) {
      pull.segment(column(part) + 1, 2).array() -=
          prior_scores(parts_[part].gamma, rows_.end) / kSpreads;
      damped.diagonal().segment(column(part) + 1, 2).array() += damping;
    }
    const Vector move = solve_regression(damped, pull);
    const double promised = move.dot(pull);
    if (promised < kSettled) return;
    const Parts before = parts_;
    const double start = objective();
    double length = 0;
    for (Index part = 0; part < count(parts_); ++part) {
      const Eigen::Array2d logs = move.segment(column(part) + 1, 2);
      length += logs.square().sum();
      const Eigen::Array2d factors =
          (logs * std::min(1.0, kLongestStep / logs.abs().maxCoeff())).exp();
      Gamma& gamma = parts_[part].gamma;
      gamma = {std::clamp(gamma.mean * factors[0], kShortestMean, as_real(rows_.end) / 2),
               std::clamp(gamma.shape * factors[1], kLeastShape, kMostShape), gamma.dead};
      write_part(part);
    }
    solve_gains();
    const double gain = start - objective();
    if (gain > 0) {
      damping /= 4;
      if (gain < kSettled) return;
      continue;
    }
    damping = std::max(4 * damping, promised / length);
    parts_ = before;
    for (Index part = 0; part < count(parts_); ++part) write_part(part);
    solve_gains();
  }
}

void SiteRegression::refine() {
  for (int round = 0; round < kRounds; ++round) {
    descend();
    const double before = deviance();
    noise_ = Noise(residual(plain_), mask_, kInfinity);
    rebuild();
    if (before - deviance() < 10 * kSettled) break;
  }
  innovations_ = residual(white_);
}

void SiteRegression::take(Parts parts, const std::optional<Soil>& soil) {
  parts_ = std::move(parts);
  soil_ = soil;
  sources_ = Sources(*inputs_, soil);
  rebuild();
  innovations_ = residual(white_);
}

double SiteRegression::score(const Part& part) const {
  Vector column(y_.size());
  GammaKernel(part.gamma).convolve(sources_.of(part.input), rows_, column);
  column = whiten(column);
  const Index size = slopes_.size();
  const Vector shared = cross(white_, column);
  const Vector through = solve_regression(gram_.topLeftCorner(size, size), shared.head(size));
  const double left = column.squaredNorm() - through.dot(shared.head(size));
  if (left <= tuning::kLeastNoise * column.squaredNorm()) return 0;
  return (shared[size] - through.dot(gram_.col(size).head(size))) /
         std::sqrt(left * squares_ / observed_);
}

Matrix SiteRegression::covariance(Vector* inflation) const {
  const Index size = slopes_.size();
  const Index own = size - fixed();
  const Matrix inverse = solve_regression(curvature(), Matrix::Identity(size, size).rightCols(own));
  const Index length = (y_.size() + kBlocks - 1) / kBlocks;
  const Matrix levers = product(white_.leftCols(size), slope_scales().asDiagonal() * inverse);
  const double freedom = observed_ / std::max(observed_ - as_real(size), 1.0);
  Vector ratios = freedom * variance_inflation(levers, innovations_, squares_ / observed_, length);
  if (inflation != nullptr)
    *inflation = Eigen::Map<Matrix>(ratios.data(), kTerms, count(parts_)).row(0);
  return ratios.cwiseSqrt().asDiagonal() * inverse.bottomRows(own) *
         ratios.cwiseSqrt().asDiagonal();
}

double SiteRegression::evidence(Index input) const {
  Indices others = sequence(fixed());
  for (Index part = 0; part < count(parts_); ++part) {
    if (parts_[part].input == input) continue;
    for (const Index j : sequence(kTerms, column(part))) others.push_back(j);
  }
  const auto left = [&](const Indices& columns) {
    return std::max(Partialled(gram_, columns, {slopes_.size()}).gram(0, 0), 0.0);
  };
  Indices all = others;
  for (Index part = 0; part < count(parts_); ++part) {
    if (parts_[part].input == input) all.push_back(column(part));
  }
  return observed_ * std::log1p(std::max(left(others) - left(all), 0.0) / squares_);
}

SiteResponse SiteRegression::response() const {
  Vector units = Vector::Ones(kTerms * count(parts_));
  Parts parts = parts_;
  for (Index part = 0; part < count(parts); ++part)
    parts[part].gain *= units[kTerms * part] = scale_;
  Matrix errors = units.asDiagonal() * covariance() * units.asDiagonal();
  for (Index part = 0; part < count(parts); ++part) {
    errors.diagonal().segment(kTerms * part, 2) +=
        (tuning::kKernelError * Eigen::Vector2d(parts[part].gain / 4, 1)).cwiseAbs2();
  }
  return {parts, soil_, scale_ * slopes_.segment(fixed() - starts_, starts_), errors,
          noise_.first_order.persistence()};
}

}  // namespace msgm
