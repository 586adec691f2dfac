#include "core/fit/train.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/tuning.h"
#include "core/fit/site_start.h"
#include "core/inference/smoother.h"
#include "core/series/autoregression.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

// For the model's part of a fit. `state` is the number of lags that the filter holds of the zones,
// and `weights` the most that one equation has.
double training_bytes(const Panel& panel, const Plan& plan, double state, double weights,
                      Index threads) {
  const double rows = as_real(panel.y.rows());
  const double sites = as_real(panel.y.cols());
  const double zones = as_real(plan.options.zones);
  const double local = as_real((count(plan.options.neighbours[0]) + 1) * (plan.local_lags + 1));
  const double stretch = std::min(rows, as_real(threads) * 70'000);
  const double gaps = panel.y.hasNaN() ? rows * sites + 8 * stretch * (sites + zones) : 0;
  const double residuals = std::min(rows * sites, 1.5e7) + rows * sites / zones * as_real(threads);
  const double filter = plan.observed ? 0
                                      : 4 * state * state +
                                            std::min(600 * state * zones, as_real(kMostDoubles)) +
                                            4 * zones * zones * as_real(plan.global_lags);
  return 8 *
         (gaps + residuals + 8 * rows * zones + sites * (20 * local + zones * (local / 10 + 4)) +
          as_real(threads) * (filter + 6 * (weights * weights + local * local)));
}

// The automatic weights are thresholds in standard errors of the start's residuals.
Recipe recipe_of(const Plan& plan, const SiteStart& start, const Session& session) {
  const Options& options = plan.options;
  const bool least_squares = options.lambda0.has_value();
  Recipe recipe{{start.informed, least_squares, options.paper},
                {start.neighbours, start.thresholds, start.model.loadings.transpose(),
                 tuning::kStartNoise * start.variances, least_squares},
                options.neighbours,
                1,
                options.tolerance,
                options.most_iterations,
                session.tick};
  if (least_squares) recipe.zones.rows.assign(options.zones, {});
  SiteRules& rules = recipe.sites;
  for (Index site = 0; site < count(options.labels); ++site) {
    const double deviation =
        std::sqrt(std::max(start.model.site_noise[site], rules.least_noise[site]));
    const double unit = least_squares ? deviation : 1 / deviation;
    const double given = least_squares ? 1 : unit;
    rules.neighbour_weights[site] =
        options.lambda2 ? *options.lambda2 * given : 2 * start.thresholds[site] * unit;
    // A site's own zone is free. Another must explain a real part of its residual, beyond chance.
    const double rows = start.record.usable(site);
    const double foreign =
        2 * std::max(tuning::kSureNeighbour * std::sqrt(rows), tuning::kForeignLoading * rows) *
        unit;
    rules.loading_weights.col(site).setConstant(
        options.fixed_zones ? kInfinity : options.lambda3.value_or(foreign));
    if (options.labels[site] >= 0)
      rules.loading_weights(options.labels[site], site) = options.lambda3.value_or(0);
  }
  return recipe;
}

State state_of(const Panel& panel, const Plan& plan, const Recipe& recipe, SiteStart start) {
  Model model = std::move(start.model);
  if (!plan.observed) model.site_noise = model.site_noise.cwiseMax(recipe.sites.least_noise);
  if (recipe.least_squares()) model.site_noise.setOnes();
  model.zone_noise =
      Matrix::Identity(plan.options.zones, plan.options.zones) / plan.options.lambda0.value_or(1);
  return {std::move(start.record),
          Signals(std::move(start.signals), panel.segments, recipe.lead),
          {},
          std::move(model)};
}

// As much of the zone's own past as the Bayesian information criterion admits. `variance` receives
// what that leaves.
Kernel own_kernel(Index zone, const Plan& plan, const NodeMoments& moments, const Vector& rows,
                  double& variance) {
  const Index single =
      plan.observed ? std::max(plan.local_lags, tuning::kSingleLags) : tuning::kSingleLags;
  Ranges blocks = widening_lags(single, plan.memory);
  LagGraph sums = functions_of(block_kernel(zone, zone, blocks));
  sums.push_back({{zone, 0, 1}});
  const double size = std::max(moments.rows(rows), 2.0);
  const Eigen::ArrayXd variances =
      nested_squares(moments.gram(sums, rows)).array() / size + tuning::kLeastNoise;
  Index best = 0;
  (size * variances.log() +
   std::log(size) * Eigen::ArrayXd::LinSpaced(variances.size(), 0, as_real(count(blocks))))
      .minCoeff(&best);
  blocks.resize(std::max({best, plan.observed ? std::min(plan.local_lags, count(blocks)) : 0,
                          std::min<Index>(2, count(blocks))}));
  variance = variances[count(blocks)];
  Kernel kernel = block_kernel(zone, zone, blocks);
  kernel.bounds = plan.options.bounds;
  return kernel;
}

// The automatic weight pulls the link's own Gaussian in by a part of its standard error, and any
// departure from it by more.
Kernel link_kernel(const Link& link, const Plan& plan, const NodeMoments& moments,
                   const Vector& rows, double variance, const Model& model) {
  const Options& options = plan.options;
  Kernel kernel = shaped_kernel(link.from, link.to, link.shape.support(plan.link_lags()),
                                link.shape.spacing(), link.shape);
  kernel.bounds = options.bounds;
  if (link.shown) kernel.bounds.lower = std::min(tuning::kLeastWeight, options.bounds.upper);
  const Vector gaussian = link.shape.over(kernel.lags);
  const Matrix gram =
      moments.gram({{{link.to, 1, 1}}, kernel_terms(link.from, kernel.lags.begin, gaussian)}, rows);
  const double pull = tuning::kShapePull * std::sqrt(nested_squares(gram)[1] * variance) /
                      model.zone_noise(link.to, link.to);
  const Matrix metric =
      shape_penalty(kernel.lags, link.shape.centre, std::pow(link.shape.width, -2));
  kernel.lambda =
      options.lambda1.value_or(2 * pull / std::sqrt(gaussian.dot(metric.lazyProduct(gaussian))));
  return kernel;
}

// Each driver takes its share of the zones' noise, and has a past of its own.
void add_drivers(const std::vector<Driver>& drivers, Recipe& recipe, State& state) {
  Model& model = state.model;
  const Index zones = model.zones();
  const Index latent = zones + count(drivers);
  const Vector deviations = model.zone_noise.diagonal().cwiseSqrt();
  model.zone_noise.conservativeResizeLike(Matrix::Zero(latent, latent));
  for (Index node = zones; node < latent; ++node) {
    const auto& [correlations, persistence] = drivers[node - zones];
    state.kernels.push_back(block_kernel(node, node, {{1, 2}}));
    state.kernels.back().coefficients[0] = persistence;
    model.zone_noise(node, node) = 1 - persistence * persistence;
    for (Index zone = 0; zone < zones; ++zone) {
      state.kernels.push_back(block_kernel(node, zone, {{0, 1}, {1, 2}}));
      const double gain = state.kernels.back().coefficients[0] =
          correlations[zone] * deviations[zone];
      model.zone_noise(zone, zone) -= gain * gain;
    }
  }
  model.loadings.conservativeResizeLike(Matrix::Zero(model.sites(), latent));
  write_kernels(state.kernels, model);
  recipe.zones.rows.resize(latent);
  state.signals.means.conservativeResizeLike(Matrix::Zero(state.signals.means.rows(), latent));
  for (Matrix& past : state.signals.past)
    past.conservativeResizeLike(Matrix::Zero(past.rows(), latent));
}

Trained trained(const Panel& panel, const Recipe& recipe, Descent descent, const Workers& workers) {
  return {finish(panel, recipe, descent.state, workers), std::move(descent.state.kernels),
          std::move(descent.objectives), 0, descent.converged};
}

}  // namespace

Trained train(const Panel& panel, const Plan& plan, const Structure& structure,
              const Session& session) {
  const Workers& workers = session.workers;
  const Index zones = plan.options.zones;
  Links links;
  Vector depths = Vector::Constant(zones, as_real(plan.memory));
  for (const Link& link : structure.links) {
    if (link.status != Link::Status::kept) continue;
    links.push_back(link);
    depths[link.from] =
        std::max(depths[link.from], as_real(link.shape.support(plan.link_lags()).end - 1));
  }
  session.reserve(training_bytes(panel, plan, depths.sum(), 300, workers.threads));

  SiteStart start(panel, plan, plan.options.neighbours, workers);
  Recipe recipe = recipe_of(plan, start, session);
  recipe.lead = static_cast<Index>(depths.maxCoeff());
  State state = state_of(panel, plan, recipe, std::move(start));
  {
    const NodeMoments moments(state.signals, panel);
    state.kernels.resize(zones + count(links));
    Vector variances(zones);
    workers.for_each(zones, [&](Index zone) {
      state.kernels[zone] =
          own_kernel(zone, plan, moments, recipe.zones.rows[zone], variances[zone]);
    });
    if (!recipe.least_squares()) state.model.zone_noise = variances.asDiagonal();
    workers.for_each(count(links), [&](Index l) {
      const Index to = links[l].to;
      state.kernels[zones + l] =
          link_kernel(links[l], plan, moments, recipe.zones.rows[to], variances[to], state.model);
    });
  }
  recipe.lead = 1;
  for (const Kernel& kernel : state.kernels)
    recipe.lead = std::max(recipe.lead, kernel.lags.end - 1);
  maximise(panel, recipe, state, workers);
  add_drivers(structure.drivers, recipe, state);
  return trained(panel, recipe, descend(panel, recipe, std::move(state), workers), workers);
}

Trained train_as_paper(const Panel& panel, const Plan& plan, const Session& session) {
  const Workers& workers = session.workers;
  const Options& options = plan.options;
  const double zones = as_real(options.zones);
  const double lags = as_real(plan.global_lags + 1);
  session.reserve(training_bytes(panel, plan, zones * lags, zones * lags, workers.threads) +
                  8 * zones * zones * lags * lags);

  SiteStart start(panel, plan, std::vector<Indices>(panel.y.cols()), workers);
  Recipe recipe = recipe_of(plan, start, session);
  recipe.lead = plan.global_lags;
  State state = state_of(panel, plan, recipe, std::move(start));
  // A Gaussian kernel has a norm of about kShapeFloor, and chance pulls on it by the root of the
  // rows.
  const double lambda =
      options.lambda1.value_or(tuning::kPaperLambda1 * *options.lambda0 *
                               std::sqrt(as_real(total_size(panel.segments))) / kShapeFloor);
  for (Index to = 0; to < options.zones; ++to) {
    for (Index from = 0; from < options.zones; ++from) {
      Kernel kernel = shaped_kernel(from, to, {1, plan.global_lags + 1}, 1, {});
      kernel.bounds = options.bounds;
      kernel.lambda = lambda;
      state.kernels.push_back(std::move(kernel));
    }
  }
  maximise(panel, recipe, state, workers);
  Descent first = descend(panel, recipe, std::move(state), workers);

  recipe.sites.neighbours = options.neighbours;
  first.state.record.cover(options.neighbours, workers);
  maximise(panel, recipe, first.state, workers);
  Trained result =
      trained(panel, recipe, descend(panel, recipe, std::move(first.state), workers), workers);
  result.objectives.insert(result.objectives.begin(), first.objectives.begin(),
                           first.objectives.end());
  result.first_stage = count(first.objectives);
  result.converged = result.converged && first.converged;
  return result;
}

}  // namespace msgm
