#include "core/fit/train.h"

#include <algorithm>
#include <cmath>
#include <tuple>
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

// As much of the zone's own past as the Bayesian information criterion admits, as every lag makes
// the filter dearer, and the variance that it leaves.
std::pair<Kernel, double> own_kernel(Index zone, const Plan& plan, const NodeMoments& moments,
                                     const Vector& rows) {
  const Index least = plan.observed ? plan.local_lags : 0;
  Ranges blocks = widening_lags(std::max(least, tuning::kSingleLags), plan.memory);
  LagGraph sums = functions_of(block_kernel(zone, zone, blocks));
  sums.push_back({{zone, 0, 1}});
  const double size = std::max(moments.rows(rows), 2.0);
  const Eigen::ArrayXd variances =
      nested_squares(moments.gram(sums, rows)).array() / size + tuning::kLeastNoise;
  Index best = 0;
  (size * variances.log() +
   std::log(size) * variances.LinSpaced(variances.size(), 0, as_real(count(blocks))))
      .minCoeff(&best);
  blocks.resize(std::min(std::max<Index>({best, least, 2}), count(blocks)));
  return {block_kernel(zone, zone, blocks, plan.options.bounds), variances[count(blocks)]};
}

// The automatic weight pulls the link's own Gaussian in by a part of its standard error, and any
// departure from it by more. `unit` is the receiver's deviation over its variance in the objective.
Kernel link_kernel(const Link& link, const Plan& plan, const NodeMoments& moments,
                   const Vector& rows, double unit) {
  const Options& options = plan.options;
  const Range lags = link.shape.support(plan.link_lags());
  Kernel kernel = shaped_kernel(link.from, link.to, lags, link.shape, options.bounds);
  if (link.shown) kernel.bounds.lower = std::min(tuning::kLeastWeight, options.bounds.upper);
  const Vector gaussian = link.shape.over(lags);
  const Matrix gram =
      moments.gram({{{link.to, 1, 1}}, kernel_terms(link.from, lags.begin, gaussian)}, rows);
  const Matrix metric = shape_penalty(lags, link.shape.centre, std::pow(link.shape.width, -2));
  const double pull =
      std::sqrt(nested_squares(gram)[1] / gaussian.dot(metric.lazyProduct(gaussian)));
  kernel.lambda = options.lambda1.value_or(2 * tuning::kShapePull * unit * pull);
  return kernel;
}

Kernels tested_kernels(const Panel& panel, const Plan& plan, const Links& links, Start& start,
                       const Workers& workers) {
  const NodeMoments moments(start.state.signals, panel);
  Kernels kernels(plan.options.zones + count(links));
  workers.for_each(plan.options.zones, [&](Index zone) {
    const Vector& rows = start.recipe.zones.rows[zone];
    double variance = 0;
    std::tie(kernels[zone], variance) = own_kernel(zone, plan, moments, rows);
    double& noise = start.state.model.zone_noise(zone, zone);
    if (!start.recipe.least_squares()) noise = variance;
    for (Index l = 0; l < count(links); ++l) {
      if (links[l].to == zone)
        kernels[plan.options.zones + l] =
            link_kernel(links[l], plan, moments, rows, std::sqrt(variance) / noise);
    }
  });
  return kernels;
}

// A Gaussian kernel has a norm of about kShapeFloor, and chance pulls on it by the root of the
// rows.
Kernels paper_kernels(const Panel& panel, const Plan& plan) {
  const Options& options = plan.options;
  Kernel kernel = shaped_kernel(0, 0, {1, plan.global_lags + 1}, {}, options.bounds);
  kernel.lambda =
      options.lambda1.value_or(tuning::kPaperLambda1 * *options.lambda0 *
                               std::sqrt(as_real(total_size(panel.segments))) / kShapeFloor);
  Kernels kernels;
  for (kernel.to = 0; kernel.to < options.zones; ++kernel.to) {
    for (kernel.from = 0; kernel.from < options.zones; ++kernel.from) kernels.push_back(kernel);
  }
  return kernels;
}

// Each driver starts as white noise of unit variance, and takes its share of the zones' noise.
void add_drivers(const Matrix& correlations, Recipe& recipe, State& state) {
  Model& model = state.model;
  const Index zones = model.zones();
  const Index latent = zones + correlations.cols();
  const Vector deviations = model.zone_noise.diagonal().cwiseSqrt();
  model.zone_noise.conservativeResizeLike(Matrix::Identity(latent, latent));
  for (Index node = zones; node < latent; ++node) {
    state.kernels.push_back(block_kernel(node, node, {{1, 2}}));
    for (Index zone = 0; zone < zones; ++zone) {
      const double gain = correlations(zone, node - zones) * deviations[zone];
      state.kernels.emplace_back(block_kernel(node, zone, {{0, 1}, {1, 2}})).coefficients[0] = gain;
      model.zone_noise(zone, zone) -= gain * gain;
    }
  }
  write_kernels(state.kernels, model);
  recipe.zones.rows.resize(latent);
  const auto widen = [&](Matrix& part) {
    part.conservativeResizeLike(Matrix::Zero(part.rows(), latent));
  };
  widen(model.loadings);
  widen(state.signals.means);
  std::for_each(state.signals.past.begin(), state.signals.past.end(), widen);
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
