#include "core/analysis/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/tuning.h"

namespace msgm {

namespace {

constexpr double kMeanSize = 0.797884560802865;  // of a standard Gaussian
constexpr Index kScoredSites = 64;               // at one origin

// Counts of scores, in bins that widen with the score's size: each is 2% wider than the last.
class Histogram {
 public:
  static Index bin_of(double score) {
    const auto size = static_cast<Index>(
        std::min(std::log1p(std::abs(score) / kFinest) / kGrowth, as_real(kHalf - 1)));
    return score < 0 ? kHalf - 1 - size : kHalf + size;
  }

  void add(Index bin, double weight) {
    weights_[bin] += weight;
    total_ += weight;
    for (Edge& edge : edges_) edge.below += bin < edge.bin ? weight : 0;
  }

  // The `side`th of two quantiles. Each is followed from where it last was.
  double quantile(Index side, double share) {
    auto& [bin, below] = edges_[side];
    const double wanted = share * total_ + kRounding;
    while (bin > 0 && below > wanted) below -= weights_[--bin];
    while (bin + 1 < 2 * kHalf && below + weights_[bin] <= wanted) below += weights_[bin++];
    const double place =
        as_real(bin - kHalf) + std::min((wanted - below) / (weights_[bin] + kRounding), 1.0);
    return std::copysign(kFinest * std::expm1(kGrowth * std::abs(place)), place);
  }

 private:
  static constexpr Index kHalf = 700;
  static constexpr double kFinest = 1e-3;
  static constexpr double kGrowth = 0.02;
  static constexpr double kRounding = 1e-7;
  struct Edge {
    Index bin = kHalf;
    double below = 0;
  };

  Vector weights_ = Vector::Zero(2 * kHalf);
  double total_ = 0;
  std::array<Edge, 2> edges_;
};

// The mean of the sizes up to each row, in which one counts half after `half_life` rows. A NaN
// counts for nothing, and a long run of them brings the mean back to 1.
Vector fading_mean(const VectorView& sizes, double half_life) {
  const double discount = std::pow(0.5, 1 / half_life);
  constexpr double kPrior = 1e-3;
  Vector means(sizes.size());
  double sum = 1;
  double number = 1;
  for (Index t = 0; t < sizes.size(); ++t) {
    const bool seen = !std::isnan(sizes[t]);
    sum = discount * sum + kPrior + (seen ? sizes[t] : 0);
    number = discount * number + kPrior + as_real(seen);
    means[t] = sum / number;
  }
  return means;
}

}  // namespace

Volatility::Volatility(const Rolling& one_step, const VectorView& errors)
    : sudden(one_step.forecasts.rows(), errors.size()), settled(sudden.rows(), sudden.cols()) {
  Vector sizes(sudden.rows());
  for (Index site = 0; site < errors.size(); ++site) {
    for (Index run = 0; run < sizes.size(); ++run)
      sizes[run] =
          std::min(std::abs(one_step.error(run - 1, site)) / (errors[site] * kMeanSize + 1e-100),
                   tuning::kLargestShock);
    sudden.col(site) = fading_mean(sizes, tuning::kSuddenRows);
    settled.col(site) = fading_mean(sizes, tuning::kSettledRows);
  }
  const Vector all = sudden.rowwise().mean();
  sudden = (sudden.colwise() + all) / 2;
}

Matrix Volatility::at_step(Index step) const {
  const double far = std::sqrt(as_real(step));
  const double onset = tuning::kSuddenWeight / far;
  const double model = tuning::kModelWeight * far;
  return (onset * sudden.array() + settled.array() + model) / (onset + 1 + model);
}

Matrix score_quantiles(const Rolling& rolling, const MatrixView& scales, const VectorView& trust,
                       Index first_wanted, double level, double gaussian) {
  const Index runs = rolling.forecasts.rows();
  const Index sites = rolling.y.cols();
  const Index window = review_window(sites, tuning::kCalibrationRows);
  const Index first = first_wanted - rolling.first_origin;
  const Index stride = 1 + (sites - 1) / (kScoredSites * tuning::kCalibrationRows / window);
  Histogram histogram;
  std::vector<Indices> bins(window);
  double origins = 0;
  double scores = 0;
  Matrix quantiles(runs - first, 2);
  for (Index run = std::max<Index>(first - window + 1, 0); run < runs; ++run) {
    const auto count_in = [&](Index at, double sign) {
      for (const Index bin : bins[at % window])
        histogram.add(bin, sign * trust[rolling.first_origin + at - 1]);
      scores += sign * as_real(bins[at % window].size());
      origins += sign * as_real(!bins[at % window].empty());
    };
    if (run >= window) count_in(run - window, -1);
    bins[run % window].clear();
    for (Index site = 0; site < sites; site += stride) {
      const double error = rolling.error(run - rolling.step, site);
      if (!std::isnan(error))
        bins[run % window].push_back(
            Histogram::bin_of(error / (scales(run - rolling.step, site) + 1e-100)));
    }
    count_in(run, 1);
    if (run < first) continue;
    // Origins with overlapping forecasts, or with few scores beyond the quantile, tell less.
    const double worth =
        std::min(origins / std::sqrt(as_real(rolling.step)), 5 * (1 - level) * scores);
    const double kept = worth / (worth + tuning::kPriorOrigins);
    const double tail = (1 - level) / 2;
    quantiles.row(run - first) << std::min(
        kept * histogram.quantile(0, tail) - (1 - kept) * gaussian, 0.0),
        std::max(kept * histogram.quantile(1, 1 - tail) + (1 - kept) * gaussian, 0.0);
  }
  return quantiles;
}

}  // namespace msgm
