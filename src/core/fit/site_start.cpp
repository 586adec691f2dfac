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
Equation regress_site(Index site, const Matrix& gram, const Indices& neighbours, Index lags,
                      double rows, const Options& options, double& threshold) {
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
  const NeighbourRegression regression(part.gram, lags, options.tolerance * rows);
  if (std::isnan(threshold) && options.lambda2)
    threshold = *options.lambda2 / 2 / (options.lambda0 ? std::sqrt(variance) : 1);
  if (std::isnan(threshold)) threshold = regression.automatic_threshold(variance);
  const Vector contrast = regression.select(threshold, variance);
  return local_equation(site, product(part.slopes, contrast).topRows(lags), neighbours,
                        -contrast.head(size));
}

// Returns the site's equation fitted beside what its zone foretells, and writes that fitted alone.
Equation select_neighbours(Index site, const Plan& plan, const SiteGrams& grams, Indices candidates,
                           Start& start) {
  const Index lags = plan.local_lags;
  const Index zone = plan.options.labels[site];
  const double rows = start.state.record.usable(site);
  // A rarely read site affords few neighbours.
  candidates.resize(lags == 0 ? 0
                              : std::min(count(candidates),
                                         static_cast<Index>(rows) / (tuning::kRowsPerLag * lags)));
  // It stands in for the weight until the site's variance is known.
  double& threshold = start.recipe.sites.neighbour_weights[site] = NAN;
  const Equation beside =
      regress_site(site, grams.of(site, candidates, sequence(zone < 0 ? 0 : 2, 2 * zone)),
                   candidates, lags, rows, plan.options, threshold);
  Indices& kept = start.recipe.sites.neighbours[site];
  for (const Term& term : beside) {
    if (term.from != site && (kept.empty() || kept.back() != term.from)) kept.push_back(term.from);
  }
  start.state.model.local[site] =
      regress_site(site, grams.of(site, kept, {}), kept, lags, rows, plan.options, threshold);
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
    noise = (variances - loadings.cwiseAbs2()).cwiseMax(tuning::kStartNoise * variances);
    const Vector fresh = Autoregression(signal, tuning::kSingleLags, Vector()).residuals(signal);
    deviance = noise.log().sum() +
               std::log((loadings.array().square() / noise).sum() * fresh.squaredNorm() + 1e-300);
  }

  Vector signal;
  Vector loadings;
  Vector variances;
  Eigen::ArrayXd noise;  // the part of them that the signal leaves
  // -2 log likelihood of a row, less a constant: that of the contrasts between the sites, and that
  // of the signal given its past.
  double deviance = 0;
};

// The automatic weights are thresholds in standard errors of the start's residuals.
void set_weights(Index site, double noise, const Options& options, Start& start) {
  SiteRules& rules = start.recipe.sites;
  const double unit = std::pow(noise, rules.fixed_noise ? 0.5 : -0.5);
  start.state.model.site_noise[site] = rules.fixed_noise ? 1 : noise;
  double& weight = rules.neighbour_weights[site];
  weight = options.lambda2 ? *options.lambda2 * (rules.fixed_noise ? 1 : unit) : 2 * weight * unit;
  // A site's own zone is free. Another must explain a real part of its residual, beyond chance.
  const double rows = start.state.record.usable(site);
  const double foreign =
      2 * unit * std::max(tuning::kSureNeighbour * std::sqrt(rows), tuning::kForeignLoading * rows);
  rules.loading_weights.col(site).setConstant(
      options.fixed_zones ? kInfinity : options.lambda3.value_or(foreign));
  if (options.labels[site] >= 0)
    rules.loading_weights(options.labels[site], site) = options.lambda3.value_or(0);
}

// The signal of one zone, or of none for the sites without one, and their loadings and variances.
void start_signal(const Indices& sites, const Vector& slopes, const LagGraph& beside,
                  const Options& options, Start& start) {
  const Record& record = start.state.record;
  Model& model = start.state.model;
  const Index zone = options.labels[sites[0]];
  const Factor alone(record, model.local, sites, slopes);
  const Factor other(record, beside, sites, slopes);
  const bool moves = zone >= 0 && count(sites) > 1 && other.deviance < alone.deviance;
  const Factor& factor = moves ? other : alone;
  if (zone >= 0)
    unpack(factor.signal.data(), record.rows(), start.state.signals.means.col(zone).data());
  for (Index i = 0; i < count(sites); ++i) {
    if (moves) model.local[sites[i]] = beside[sites[i]];
    if (zone >= 0) model.loadings(sites[i], zone) = factor.loadings[i];
    start.recipe.sites.least_noise[sites[i]] = tuning::kStartNoise * factor.variances[i];
    set_weights(sites[i], factor.noise[i], options, start);
  }
}

}  // namespace

Start::Start(const Panel& panel, const Plan& plan, const std::vector<Indices>& candidates,
             Index lead, const Session& session)
    : state{{panel.y, panel.segments, plan.observed ? 0 : plan.local_lags,
             plan.options.lambda0.has_value()},
            {Matrix::Zero(panel.y.rows(), plan.options.zones), panel.segments, lead}} {
  const Options& options = plan.options;
  const Index sites = panel.y.cols();
  const Index size = panel.y.rows();
  const bool least_squares = options.lambda0.has_value();
  recipe.zones = {std::vector<Vector>(options.zones), least_squares, options.paper};
  recipe.sites = {std::vector<Indices>(sites),
                  Vector(sites),
                  Matrix(options.zones, sites),
                  Vector(sites),
                  least_squares,
                  options.tolerance};
  if (!plan.observed && (!options.trial || state.record.has_gaps()))
    recipe.same_time = options.neighbours;
  recipe.most_iterations = options.most_iterations;
  recipe.tick = session.tick;
  Record& record = state.record;
  Matrix& filled = record.filled();
  // The gaps follow the level of their zone. A site without a zone is a group of its own.
  std::vector<Indices> members = members_of(options.labels, options.zones);
  Vector slopes = Vector::Zero(sites);
  Matrix foretold = Matrix::Zero(size, 2 * options.zones);
  session.workers.for_each(options.zones, [&](Index zone) {
    const CommonLevel common(panel.y, members[zone]);
    const Vector seen = presence(common.level);
    if (!least_squares && seen.sum() < as_real(total_size(panel.segments)))
      recipe.zones.rows[zone] = seen;
    const Vector level = forecast_gaps(common.level);
    foretold.col(2 * zone).tail(size - 1) = level.head(size - 1);
    foretold.col(2 * zone + 1) =
        level - Autoregression(level, plan.observed ? 0 : plan.memory, seen).residuals(level);
    for (Index i = 0; i < count(members[zone]); ++i) {
      const Index site = members[zone][i];
      slopes[site] = common.slopes[i];
      if (record.has_gaps())
        filled.col(site) =
            slopes[site] * level + forecast_gaps(panel.y.col(site) - slopes[site] * level);
    }
  });
  for (Index site = 0; site < sites; ++site) {
    if (options.labels[site] >= 0) continue;
    members.push_back({site});
    if (record.has_gaps()) filled.col(site) = forecast_gaps(panel.y.col(site));
  }
  Model& model = state.model;
  model.zone_noise = Matrix::Identity(options.zones, options.zones) / options.lambda0.value_or(1);
  model.local = model.same_time = LagGraph(sites);
  model.loadings.setZero(sites, options.zones);
  model.site_noise.setZero(sites);
  model.persistence = lag_one_correlations(record.values(), session.workers);
  model.local_lags = record.local_lags();
  if (plan.observed) {
    for (Index site = 0; site < sites; ++site) {
      model.loadings(site, options.labels[site]) = 1;
      state.signals.means.col(options.labels[site]) = record.values().col(site);
    }
    state.signals = {std::move(state.signals.means), panel.segments, lead};
    return;
  }
  record.cover(candidates, session.workers);
  LagGraph beside(sites);
  const SiteGrams grams(record, foretold, session.workers);
  session.workers.for_each(sites, [&](Index site) {
    beside[site] = select_neighbours(site, plan, grams, candidates[site], *this);
  });
  session.workers.for_each(count(members), [&](Index group) {
    start_signal(members[group], slopes, beside, options, *this);
  });
}

}  // namespace msgm
