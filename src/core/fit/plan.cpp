#include "core/fit/plan.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/em/record.h"
#include "core/series/autoregression.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

constexpr Index kSampleSites = 16;
constexpr Index kSampleNeighbours = 6;
constexpr Index kSampleRows = 20'000;
// The filter's cost in a row is the square of its state, which holds every lag of every zone.
constexpr Index kAffordableState = 600;

// The log residual variance of a site on itself and its nearest neighbours, by Akaike's criterion,
// at orders 1 to `most`.
Vector order_criteria(const Panel& panel, Indices sites, Index most) {
  sites.resize(std::min(count(sites), kSampleNeighbours + 1));
  const Index first = observed_runs(panel.y.col(sites[0])).front().begin;
  const Matrix y = select_columns(
      panel.y.middleRows(first, std::min(kSampleRows, panel.y.rows() - first)), sites);
  Record record(y, {{0, y.rows()}}, most, false);
  for (Index j = 0; record.has_gaps() && j < y.cols(); ++j)
    record.filled().col(j) = forecast_gaps(y.col(j));
  const Indices neighbours = sequence(y.cols() - 1, 1);
  record.cover({neighbours}, {});
  Indices by_lag;
  for (Index lag = 0; lag < most; ++lag) {
    for (Index j = 0; j < y.cols(); ++j) by_lag.push_back(j * most + lag);
  }
  const double rows = record.usable(0);
  if (rows <= as_real(2 * count(by_lag))) return Vector::Zero(most);
  by_lag.push_back(count(by_lag));
  const Vector squares = nested_squares(
      select(SiteGrams(record, Matrix(y.rows(), 0), {}).of(0, neighbours, {}), by_lag, by_lag));
  Vector criteria(most);
  for (Index order = 1; order <= most; ++order) {
    const double used = as_real(order * y.cols());
    criteria[order - 1] = std::log(squares[order * y.cols()] + rows * tuning::kLeastNoise) +
                          2 * used / (rows - used - 1);
  }
  return criteria;
}

// The order that is best for a sample of sites, when each lag has to earn a little.
Index choose_local_lags(const Panel& panel, const std::vector<Indices>& neighbours, Index longest,
                        const Workers& workers) {
  const Index most =
      std::min({tuning::kLocalWeights / (count(neighbours[0]) + 1), tuning::kLongestLocalLag,
                longest / (tuning::kRowsPerLag * kSampleNeighbours)});
  if (most <= 1) return 1;
  Matrix criteria(most, std::min(kSampleSites, panel.y.cols()));
  workers.for_each(criteria.cols(), [&](Index site) {
    Indices sites = neighbours[site];
    sites.insert(sites.begin(), site);
    criteria.col(site) = order_criteria(panel, sites, most);
  });
  Index best = 0;
  (criteria.rowwise().mean() + tuning::kLagWorth * Vector::LinSpaced(most, 1, as_real(most)))
      .minCoeff(&best);
  return best + 1;
}

double search_bytes(const Panel& panel, const Plan& plan, Index threads) {
  const Options& options = plan.options;
  const double rows = as_real(panel.y.rows() + 2 * plan.global_lags);
  const double zones = as_real(options.zones);
  const double patterns =
      std::min(as_real(tuning::kPatterns) * zones, as_real(panel.y.cols()) - zones);
  // Levels, innovations, residuals and the pyramid; and for each task one zone's regressions.
  const double series = 5 * zones + patterns + as_real(threads) * 60;
  return 8 * (rows * series + 40 * zones * zones);
}

}  // namespace

Plan plan(const Panel& panel, const Options& options, const Workers& workers) {
  Plan plan{options};
  if (options.paper) {
    plan.options.lambda0 = options.lambda0.value_or(1);
    plan.options.clip = kInfinity;
  }
  const bool one_each = options.zones == panel.y.cols() && options.fixed_zones;
  plan.observed = one_each && !plan.options.lambda0 && options.drivers.value_or(0) == 0;
  if (plan.observed || plan.options.lambda0) plan.options.drivers = 0;

  Index longest = 0;
  for (const Range& segment : panel.segments) longest = std::max(longest, segment.size());
  const Index searched = options.paper ? tuning::kPaperDelay : tuning::kLongestDelay;
  plan.global_lags =
      options.global_lags.value_or(std::clamp<Index>(longest / tuning::kRowsPerLag, 1, searched));
  plan.local_lags = options.local_lags
                        ? *options.local_lags
                        : choose_local_lags(panel, options.neighbours, longest, workers);
  const Index own = std::min(plan.global_lags, tuning::kLongestMemory);
  const Index affordable = std::max(kAffordableState / options.zones, tuning::kSingleLags);
  plan.memory = plan.observed ? std::max(own, plan.local_lags) : std::min(own, affordable);
  plan.bytes = search_bytes(panel, plan, workers.threads);
  return plan;
}

}  // namespace msgm
