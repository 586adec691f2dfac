#include "core/links/travel_time.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/tuning.h"
#include "core/links/transfer.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

constexpr int kMostRounds = 5;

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
  Vector usable = presence(series.levels.col(inflows[0]->to));
  for (const Link* link : inflows) {
    const Index bridged = std::max(link->shape.support(lags).size(), series.spacings[link->from]);
    const Index late = size - std::min(static_cast<Index>(link->shape.centre), size);
    Vector known = Vector::Zero(size);
    known.tail(late) = presence(interpolate(series.levels.col(link->from), bridged).head(late));
    // A sender that seldom overlaps would take the others' rows away.
    if (2 * known.dot(usable) > usable.sum() || inflows.size() == 1)
      usable.array() *= known.array();
  }
  return usable;
}

// The size of a sender's innovations over the lags that reach each of `rows`.
Vector arriving_sizes(const VectorView& sender, Range rows, Range lags, const Noise& noise) {
  const Vector changes = sender.tail(rows.size()) - noise.first_order.persistence() *
                                                        sender.segment(rows.begin - 1, rows.size());
  return apply_lags({kernel_terms(0, lags.begin, Vector::Ones(lags.size()))},
                    noise.rest.residuals(changes).cwiseAbs(), {{0, rows.size()}});
}

// Without a reservoir, with the receiver's own, and with a brief one.
using Transfers = std::array<Transfer, 3>;

// The mixture of the first `tried` fits, by their likelihoods on so many `rows`.
Travel averaged_travel(const Transfers& fits, Index tried, Index link, const Vector& weights,
                       double rows) {
  double inflation = 1;
  std::array<Travel, 3> travels;
  Eigen::Array3d times = Eigen::Array3d::Zero();
  Eigen::Array3d errors = times;
  Eigen::Array3d misfits = Eigen::Array3d::Constant(kInfinity);
  for (Index i = 0; i < tried; ++i) {
    travels[i] = fits[i].travel(link, weights, &inflation);
    if (std::isnan(travels[i].time)) continue;
    times[i] = travels[i].time;
    errors[i] = travels[i].error;
    misfits[i] = fits[i].squares();
  }
  // Shared forcing is judged without the brief reservoir, which can pass for the start of any.
  // A link needs only one of the other fits to show it.
  Index plain = 0;
  if (std::isinf(misfits.head(2).minCoeff(&plain))) return {};
  Index best = 0;
  const double least = misfits.minCoeff(&best);
  Eigen::Array3d chances = (misfits / least).pow(-rows / (2 * inflation));
  chances /= chances.sum();
  Travel travel = travels[best];
  travel.score = std::fmax(travels[0].score, travels[1].score);
  travel.slow = travels[plain].time > tuning::kMostStored * (travels[plain].delay + 1);
  travel.time = (chances * times).sum();
  travel.error = std::sqrt((chances * (errors.square() + (times - travel.time).square())).sum());
  return travel.error < std::max(2 * travel.time, 1.0) ? travel : Travel{};
}

}  // namespace

void fit_travel_times(const NodeSeries& series, const std::vector<Link*>& inflows, Range lags,
                      double clip) {
  if (inflows.empty()) return;
  const Index size = series.levels.rows();
  const Vector level = series.levels.col(inflows[0]->to);
  const Vector usable = usable_rows(series, inflows, lags);
  if (usable.sum() <= as_real(Transfer::kTerms * count(inflows) + tuning::kSingleLags)) return;
  Matrix senders(series.lead + size, count(inflows));
  std::vector<Shape> shapes;
  for (Index j = 0; j < count(inflows); ++j) {
    senders.col(j).tail(size) = interpolate(series.levels.col(inflows[j]->from), size);
    senders.col(j).head(series.lead).setConstant(senders(series.lead, j));
    shapes.push_back(inflows[j]->shape);
  }

  const Transfer start(senders, series.rows(), lags, shapes);
  Transfers fits{start, start, start};
  Index tried = 0;
  Vector weights;
  Index best = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    const Vector left = round == 0 ? level : Vector(level - fits[best].fitted());
    const Noise noise(left, usable, clip);
    const Vector target = noise.whiten(level);
    Matrix extremes(size, 1 + senders.cols());
    extremes.col(0) = noise.whiten(left);
    for (Index j = 0; j < senders.cols(); ++j)
      extremes.col(1 + j) =
          arriving_sizes(senders.col(j), series.rows(), shapes[j].support(lags), noise);
    weights = row_weights(extremes, usable, clip);
    const double memory = std::clamp(noise.memory(), 0.0, as_real(size / tuning::kRowsPerLag));
    // A trend gives the noise a memory that is no reservoir's, and hides that of a brief one.
    const double brief = 1 + shapes[0].width;
    const std::array<double, 3> memories{0, tuning::kStoredShare * memory, brief};
    tried = memories[1] < 2 * brief ? 2 : 3;
    best = 0;
    for (Index i = 0; i < tried; ++i) {
      fits[i].fit(memories[i], noise, target, weights);
      if (fits[i].squares() < fits[best].squares()) best = i;
    }
    // A reservoir that is far from its prior leaves a noise with another memory.
    if (round > 0 && std::abs(fits[best].stretch()) < tuning::kReservoirSpread / 2) break;
  }
  for (Index link = 0; link < count(inflows); ++link)
    inflows[link]->travel = averaged_travel(fits, tried, link, weights, usable.sum());
}

}  // namespace msgm
