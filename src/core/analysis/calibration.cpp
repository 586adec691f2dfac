#include "core/analysis/calibration.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace msgm {

namespace {

constexpr double kDiscount = 0.933;              // a one-step error counts half after 10 rows
constexpr double kMeanSize = 0.797884560802865;  // of a standard Gaussian
constexpr double kRecent = 30;                   // a score of this age counts half
constexpr double kPriorOrigins = 10;             // what the Gaussian quantile is worth
constexpr Index kMostScores = 30'000;            // for one step

}  // namespace

Calibration::Calibration(const MatrixView& y, Range origins, Matrix errors, Vector trust)
    : y_(y),
      errors_(std::move(errors)),
      trust_(std::move(trust)),
      stride_(1 + origins.size() * y.cols() / kMostScores),
      sizes_(Matrix::Zero(1, y.cols())),
      counts_(sizes_),
      scores_(errors_.rows()),
      scored_origins_(errors_.rows(), 0) {}

void Calibration::track_volatility(Range origins, const Matrix& forecasts) {
  for (Matrix* sums : {&sizes_, &counts_}) {
    *sums = sums->bottomRows(1).replicate(origins.size() + 1, 1).eval();
  }
  for (Index site = 0; site < y_.cols(); ++site) {
    for (Index run = 0; run < origins.size(); ++run) {
      const Index row = origins.begin + run;
      const bool seen =
          row > 0 && row < y_.rows() && !std::isnan(y_(row, site) + y_(row - 1, site));
      const double size = seen ? std::abs(y_(row, site) - forecasts(run, site)) : 0;
      sizes_(run + 1, site) = kDiscount * sizes_(run, site) + size / errors_(0, site) / kMeanSize;
      counts_(run + 1, site) = kDiscount * counts_(run, site) + as_real(seen);
    }
  }
}

// Shrunk towards the model's own, the more so the further ahead.
double Calibration::volatility(Index run, Index site, Index step) const {
  const double prior = 2 + as_real(step - 1) / 5;
  return (sizes_(run, site) + prior) / (counts_(run, site) + prior);
}

void Calibration::add(Range origins, Index step, const Matrix& forecasts) {
  if (step == 1) track_volatility(origins, forecasts);
  std::vector<Score>& scores = scores_[step - 1];
  const Index end = std::min(origins.end, y_.rows() - step + 1);
  for (Index origin = std::max<Index>(origins.begin, 1); origin < end; ++origin) {
    const Index run = origin - origins.begin;
    const Index row = origin + step - 1;
    const double weight = trust_[row] / (kRecent + as_real(y_.rows() - 1 - row));
    const Index before = count(scores);
    for (Index site = origin % stride_; site < y_.cols(); site += stride_) {
      if (std::isnan(y_(row, site) + y_(origin - 1, site))) continue;
      const double size = std::abs(y_(row, site) - forecasts(run, site)) / errors_(step - 1, site) /
                          volatility(run, site, step);
      scores.push_back({static_cast<float>(std::min(size, 1e30)), static_cast<float>(weight)});
    }
    if (count(scores) > before) ++scored_origins_[step - 1];
  }
}

double Calibration::quantile(Index step, double level, double gaussian) const {
  std::vector<Score> scores = scores_[step - 1];
  if (scores.empty()) return gaussian;
  std::sort(scores.begin(), scores.end(),
            [](const Score& a, const Score& b) { return a.size > b.size; });
  double outside = 0;
  for (const Score& score : scores) outside += (1 - level) * score.weight;
  auto edge = scores.begin();
  for (; edge + 1 != scores.end() && outside >= edge->weight; ++edge) outside -= edge->weight;
  // Origins with overlapping forecasts, or with few scores beyond the quantile, tell less.
  const double worth = std::min(as_real(scored_origins_[step - 1]) / std::sqrt(as_real(step)),
                                10 * (1 - level) * as_real(scores.size()));
  return (worth * edge->size + kPriorOrigins * gaussian) / (worth + kPriorOrigins);
}

Matrix Calibration::reach(double level, double gaussian) const {
  Matrix result(errors_.rows(), errors_.cols());
  for (Index step = 1; step <= result.rows(); ++step) {
    const double multiple = quantile(step, level, gaussian);
    for (Index site = 0; site < result.cols(); ++site) {
      result(step - 1, site) = multiple * volatility(sizes_.rows() - 2, site, step);
    }
  }
  return result;
}

}  // namespace msgm
