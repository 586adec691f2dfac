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

// For the model's part of a fit. `state` is the number of lags that the filter holds of the zones.
double training_bytes(const Panel& panel, const Plan& plan, double state, Index threads) {
  const double weights = plan.options.paper ? 1.1 * state : 300;  // the most in one equation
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

// As much of the zone's own past as Akaike's criterion admits. `variance` receives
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
   2 * Eigen::ArrayXd::LinSpaced(variances.size(), 0, as_real(count(blocks))))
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

Kernels tested_kernels(const Panel& panel, const Plan& plan, const Links& links, Start& start,
                       const Workers& workers) {
  const NodeMoments moments(start.state.signals, panel);
  const std::vector<Vector>& rows = start.recipe.zones.rows;
  const Index zones = plan.options.zones;
  Kernels kernels(zones + count(links));
  Vector variances(zones);
  workers.for_each(zones, [&](Index zone) {
    kernels[zone] = own_kernel(zone, plan, moments, rows[zone], variances[zone]);
  });
  if (!start.recipe.least_squares()) start.state.model.zone_noise = variances.asDiagonal();
  workers.for_each(count(links), [&](Index l) {
    const Index to = links[l].to;
    kernels[zones + l] =
        link_kernel(links[l], plan, moments, rows[to], variances[to], start.state.model);
  });
  start.recipe.lead = 1;
  for (const Kernel& kernel : kernels)
    start.recipe.lead = std::max(start.recipe.lead, kernel.lags.end - 1);
  return kernels;
}

// A Gaussian kernel has a norm of about kShapeFloor, and chance pulls on it by the root of the
// rows.
Kernels paper_kernels(const Panel& panel, const Plan& plan) {
  const Options& options = plan.options;
  Kernel kernel = shaped_kernel(0, 0, {1, plan.global_lags + 1}, 1, {});
  kernel.bounds = options.bounds;
  kernel.lambda =
      options.lambda1.value_or(tuning::kPaperLambda1 * *options.lambda0 *
                               std::sqrt(as_real(total_size(panel.segments))) / kShapeFloor);
  Kernels kernels;
  for (kernel.to = 0; kernel.to < options.zones; ++kernel.to) {
    for (kernel.from = 0; kernel.from < options.zones; ++kernel.from) kernels.push_back(kernel);
  }
  return kernels;
}

}  // namespace

Trained train(const Panel& panel, const Plan& plan, const Structure& structure,
              const Session& session) {
  const Workers& workers = session.workers;
  const Options& options = plan.options;
  Links links;
  Vector depths =
      Vector::Constant(options.zones, as_real(options.paper ? plan.global_lags : plan.memory));
  for (const Link& link : structure.links) {
    if (link.status != Link::Status::kept) continue;
    links.push_back(link);
    depths[link.from] =
        std::max(depths[link.from], as_real(link.shape.support(plan.link_lags()).end - 1));
  }
  session.reserve(training_bytes(panel, plan, depths.sum(), workers.threads));
  Start start(panel, plan,
              options.paper ? std::vector<Indices>(panel.y.cols()) : options.neighbours,
              static_cast<Index>(depths.maxCoeff()), session);
  auto& [recipe, state] = start;
  state.kernels = options.paper ? paper_kernels(panel, plan)
                                : tested_kernels(panel, plan, links, start, workers);
  maximise(panel, recipe, state, workers);
  add_drivers(structure.drivers, recipe, state);
  bool converged = descend(panel, recipe, state, workers);
  const Index first_stage = options.paper ? count(state.objectives) : 0;
  if (options.paper) {
    recipe.sites.neighbours = options.neighbours;
    state.record.cover(options.neighbours, workers);
    maximise(panel, recipe, state, workers);
    converged = descend(panel, recipe, state, workers) && converged;
  }
  return {finish(panel, recipe, state, workers), std::move(state.kernels),
          std::move(state.objectives), first_stage, converged};
}

}  // namespace msgm
