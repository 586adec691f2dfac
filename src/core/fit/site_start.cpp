#include "core/fit/site_start.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/em/kernel.h"
#include "core/em/neighbours.h"
#include "core/series/autoregression.h"
#include "core/series/common_level.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

// Solves a site's regression, as in SiteGrams, with its own lags and the `others` regressed out. A
// `threshold` that is NaN is chosen.
Equation regress(Index site, const Matrix& gram, const Indices& neighbours, Index lags, double rows,
                 const Options& options, double& threshold) {
  const Index size = lags * count(neighbours);
  Indices fixed = sequence(gram.rows() - 1);
  Indices rest = sequence(size + 1, lags);
  fixed.erase(fixed.begin() + lags, fixed.begin() + lags + size);
  rest.back() = gram.rows() - 1;
  const double squares = Partialled(gram, fixed, {rest.back()}).gram(0, 0);
  const double variance =
      std::max(squares / std::max(rows - as_real(count(fixed)), 1.0), tuning::kLeastNoise);
  Vector ridge = Vector::Zero(count(fixed));
  ridge.head(lags) = variance * own_lag_ridge(lags);
  const Partialled part(gram, fixed, rest, ridge);
  const NeighbourRegression regression(part.gram, lags);
  if (std::isnan(threshold) && options.lambda2)
    threshold = *options.lambda2 / 2 / (options.lambda0 ? std::sqrt(variance) : 1);
  if (std::isnan(threshold)) threshold = regression.automatic_threshold(variance);
  const Vector contrast = regression.select(threshold, variance);
  return local_equation(site, product(part.slopes, contrast).topRows(lags), neighbours,
                        -contrast.head(size));
}

// Returns the site's equation fitted beside its zone's last level, and writes that fitted alone.
Equation select_neighbours(Index site, const Plan& plan, const SiteGrams& grams, Indices candidates,
                           SiteStart& start) {
  const Index lags = plan.local_lags;
  const Index zone = plan.options.labels[site];
  const double rows = start.record.usable(site);
  // A rarely read site affords few neighbours.
  candidates.resize(lags == 0 ? 0
                              : std::min(count(candidates),
                                         static_cast<Index>(rows) / (tuning::kRowsPerLag * lags)));
  double& threshold = start.thresholds[site] = NAN;
  const Equation beside = regress(site, grams.of(site, candidates, Indices(zone < 0 ? 0 : 1, zone)),
                                  candidates, lags, rows, plan.options, threshold);
  Indices& kept = start.neighbours[site];
  for (const Term& term : beside) {
    if (term.from != site && (kept.empty() || kept.back() != term.from)) kept.push_back(term.from);
  }
  start.model.local[site] =
      regress(site, grams.of(site, kept, {}), kept, lags, rows, plan.options, threshold);
  return beside;
}

// The common part of what the `local` equations leave at some sites.
struct Factor {
  Factor(const Record& record, const LagGraph& local, const Indices& sites, const Vector& slopes) {
    const Matrix left = record.residuals(local, sites, record.rows());
    const double rows = std::max(as_real(left.rows()), 1.0);
    signal = std::sqrt(rows) * product(left, select(slopes, sites)).col(0).normalized();
    loadings = (cross(left, signal) / rows).cwiseMax(-1).cwiseMin(1);
    variances = (left.colwise().squaredNorm() / rows).cwiseMax(tuning::kLeastNoise);
    const Eigen::ArrayXd noise =
        (variances - loadings.cwiseAbs2()).cwiseMax(tuning::kStartNoise * variances);
    const Vector fresh = Autoregression(signal, tuning::kSingleLags, Vector()).residuals(signal);
    deviance = noise.log().sum() +
               std::log((loadings.array().square() / noise).sum() * fresh.squaredNorm() + 1e-300);
  }

  Vector signal;
  Vector loadings;
  Vector variances;
  // -2 log likelihood of a row, less a constant: that of the contrasts between the sites, and that
  // of the signal given its past.
  double deviance = 0;
};

// The signal of one zone, or of none for the sites without one, and their loadings and variances.
void start_signal(Index zone, const Indices& sites, const Vector& slopes, const LagGraph& beside,
                  SiteStart& start) {
  const Factor alone(start.record, start.model.local, sites, slopes);
  const Factor other(start.record, beside, sites, slopes);
  const bool moves = zone >= 0 && count(sites) > 1 && other.deviance < alone.deviance;
  const Factor& factor = moves ? other : alone;
  if (zone >= 0) unpack(factor.signal.data(), start.record.rows(), start.signals.col(zone).data());
  for (Index i = 0; i < count(sites); ++i) {
    if (moves) start.model.local[sites[i]] = beside[sites[i]];
    if (zone >= 0) start.model.loadings(sites[i], zone) = factor.loadings[i];
    start.variances[sites[i]] = factor.variances[i];
    start.model.site_noise[sites[i]] = factor.variances[i] - std::pow(factor.loadings[i], 2);
  }
}

}  // namespace

SiteStart::SiteStart(const Panel& panel, const Plan& plan, const std::vector<Indices>& candidates,
                     const Workers& workers)
    : record(panel.y, panel.segments, plan.observed ? 0 : plan.local_lags,
             plan.options.lambda0.has_value()),
      signals(Matrix::Zero(panel.y.rows(), plan.options.zones)),
      informed(plan.options.zones),
      neighbours(panel.y.cols()),
      thresholds(Vector::Zero(panel.y.cols())),
      variances(Vector::Ones(panel.y.cols())) {
  const Index sites = panel.y.cols();
  const Index size = panel.y.rows();
  std::vector<Indices> members = members_of(plan.options.labels, plan.options.zones);
  Indices& loose = members.emplace_back();
  for (Index site = 0; site < sites; ++site) {
    if (plan.options.labels[site] < 0) loose.push_back(site);
  }
  const auto zone_of = [&](Index group) { return group < plan.options.zones ? group : -1; };
  Vector slopes = Vector::Zero(sites);
  Matrix& filled = record.filled();
  // For now the signals are the zones' levels a row earlier.
  workers.for_each(count(members), [&](Index group) {
    Vector level = Vector::Zero(size);
    if (zone_of(group) >= 0) {
      const CommonLevel common(panel.y, members[group]);
      for (Index i = 0; i < count(members[group]); ++i)
        slopes[members[group][i]] = common.slopes[i];
      if (presence(common.level).sum() < as_real(total_size(panel.segments)))
        informed[group] = presence(common.level);
      level = forecast_gaps(common.level);
      signals.col(group).tail(size - 1) = level.head(size - 1);
    }
    for (const Index site : record.has_gaps() ? members[group] : Indices())
      filled.col(site) =
          slopes[site] * level + forecast_gaps(panel.y.col(site) - slopes[site] * level);
  });
  model.local.resize(sites);
  model.same_time.resize(sites);
  model.loadings.setZero(sites, plan.options.zones);
  model.site_noise.setZero(sites);
  model.local_lags = record.local_lags();
  model.persistence = lag_one_correlations(record.values(), workers);
  for (Index site = 0; plan.observed && site < sites; ++site) {
    model.loadings(site, plan.options.labels[site]) = 1;
    signals.col(plan.options.labels[site]) = record.values().col(site);
  }
  if (plan.observed) return;

  record.cover(candidates, workers);
  LagGraph beside(sites);
  const SiteGrams grams(record, signals, workers);
  workers.for_each(sites, [&](Index site) {
    beside[site] = select_neighbours(site, plan, grams, candidates[site], *this);
  });
  signals.setZero();
  workers.for_each(count(members), [&](Index group) {
    start_signal(zone_of(group), members[group], slopes, beside, *this);
  });
}

}  // namespace msgm
