#include "core/responses/input_scan.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/lagged_products.h"

namespace msgm {

namespace {

constexpr double kMeanRatio = 2.5;
constexpr double kDelayedShape = 6;
constexpr Index kShortlist = 8;  // the inputs whose best kernel is then scored exactly

// The transpose of FirstOrder::differences(), but for its scale after a gap.
Vector spread_back(const Vector& innovations, const FirstOrder& noise) {
  Vector pulls = innovations;
  Index last = -1;
  for (const auto [first, end] : noise.runs()) {
    if (last >= 0)
      pulls[last] -= std::pow(noise.persistence(), as_real(first - last)) * innovations[first];
    pulls.segment(first, end - first - 1) -=
        noise.persistence() * innovations.segment(first + 1, end - first - 1);
    last = end - 1;
  }
  return pulls;
}

}  // namespace

InputScan::InputScan(const Inputs& inputs, Range rows, const Workers& workers)
    : inputs_(inputs), rows_(rows) {
  for (double mean = 0.2; mean < std::max(as_real(rows.end) / tuning::kRowsPerLag, 1.0);
       mean *= kMeanRatio) {
    bank_.push_back({mean, 1});
    if (mean > 1) bank_.push_back({mean, kDelayedShape});
  }
  const std::vector<GammaKernel> kernels(bank_.begin(), bank_.end());
  Matrix bends = Matrix::Zero(rows.end, count(bank_));
  for (Index k = 0; k < count(bank_); ++k) {
    const Indices lags = kernels[k].bent_lags(rows.end);
    for (Index i = 0; i < count(lags); ++i) bends(lags[i], k) = kernels[k].bends()(i, 0);
  }
  for (Index lag = 0; lag < rows.end; ++lag) {
    if (!bends.row(lag).isZero(0)) lags_.push_back(lag);
  }
  bends_ = select(bends, lags_);
  levels_.resize(count(bank_), inputs.values.cols());
  changes_.resizeLike(levels_);
  workers.for_each(levels_.cols(), [&](Index input) {
    Vector filtered(rows.size());
    for (Index k = 0; k < count(bank_); ++k) {
      kernels[k].convolve(inputs.sums[input], rows, filtered);
      levels_(k, input) = filtered.squaredNorm();
      changes_(k, input) =
          (filtered.tail(rows.size() - 1) - filtered.head(rows.size() - 1)).squaredNorm();
    }
  });
}

Vector InputScan::correlations(Index input, const Indices& lags, const Vector& pulls) const {
  Regressors past;
  for (const Index lag : lags) past.push_back({inputs_.sums[input].first_row() + rows_.begin, lag});
  return sum_products(past, {{pulls.data(), 0}}, {{0, rows_.size()}});
}

Eigen::ArrayXd InputScan::norms(Index input, const FirstOrder& noise) const {
  const double spacing = as_real(usual_spacing(noise.runs()));
  const double kept = std::pow(noise.persistence(), spacing);
  const auto levels = levels_.col(input).array();
  return (std::pow(1 - kept, 2) * levels +
          kept * (spacing * spacing * changes_.col(input).array()).min(2 * levels) + 1e-300)
      .sqrt();
}

Part InputScan::best_after_dead_time(const SiteRegression& regression, const Permit& permit) const {
  const FirstOrder& noise = regression.noise().first_order;
  const Index longest = std::min(tuning::kLongestDelay, rows_.end / tuning::kRowsPerLag);
  const Index lags = 2 * longest;
  const Vector twice =
      correlations(permit.input, sequence(lags + 2), spread_back(regression.innovations(), noise));
  // Second differences undo the double sums.
  const Vector plain = twice.head(lags) - 2 * twice.segment(1, lags) + twice.tail(lags);
  const Eigen::ArrayXd sizes = norms(permit.input, noise);
  Part best{permit.input, {}};
  double most = 0;
  for (Index k = 0; k < count(bank_); ++k) {
    if (bank_[k].shape != 1) continue;
    const double stays = std::exp(-1 / bank_[k].mean);
    double sum = 0;
    for (Index dead = lags - 1; dead > 0; --dead) {
      sum = stays * sum + (1 - stays) * plain[dead];
      const double score = std::abs(sum) / sizes[k];
      if (dead <= longest && sum * permit.sign >= 0 && score > most)
        most = score, best.gamma = {bank_[k].mean, 1, dead};
    }
  }
  best.gain = regression.score(best);
  return best;
}

std::optional<Part> InputScan::best(const SiteRegression& regression,
                                    const Permits& permits) const {
  const FirstOrder& noise = regression.noise().first_order;
  const Vector pulls = spread_back(regression.innovations(), noise);
  Parts parts;
  Vector rough(count(permits));
  for (const auto [input, sign] : permits) {
    const Eigen::ArrayXd scores =
        cross(bends_, correlations(input, lags_, pulls)).array() / norms(input, noise);
    Index k = 0;
    rough[count(parts)] = sign == 0 ? scores.abs().maxCoeff(&k) : (sign * scores).maxCoeff(&k);
    parts.push_back({input, bank_[k]});
  }
  Indices order = falling_order(rough);
  order.resize(std::min(count(order), kShortlist));
  std::optional<Part> best;
  for (const Index i : order) {
    Part& part = parts[i];
    part.gain = regression.score(part);
    if (part.gain * permits[i].sign >= 0 && std::abs(part.gain) > (best ? std::abs(best->gain) : 0))
      best = part;
  }
  return best;
}

}  // namespace msgm
