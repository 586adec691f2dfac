#include "core/em/global_step.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

#include "core/prox/group_solver.h"

namespace msgm {

namespace {

constexpr double kTolerance = 1e-3;  // in log likelihood

double fit_node(const GlobalStep& step, const ZoneMoments& moments, Index node, double variance,
                Links& links) {
  const Inflow inflow(moments, links, node);
  Matrix gram = select(moments.gram, inflow.places, inflow.places) / variance;
  // A N(0, 4) prior on each weight, for records with fewer rows than weights.
  if (step.noise != GlobalStep::Noise::fixed) gram.diagonal().array() += 0.25;
  std::vector<KernelProx> groups;
  Vector lambdas(count(inflow.links));
  Index first = 0;
  for (const Index l : inflow.links) {
    const Link& link = links[l];
    const Index size = link.lags.size();
    const bool bounded = link.from < step.nodes.zones;
    const Bounds bounds = bounded ? step.bounds : Bounds{};
    const auto block = gram.block(first, first, size, size);
    lambdas[count(groups)] = link.lambda / 2;
    groups.push_back(link.shaped() ? KernelProx(block, penalty_of(link), bounds)
                                   : KernelProx::standardised(block, Vector::Ones(size), bounds));
    first += size;
  }
  const Vector score = select(moments.gram, inflow.places, {moments.place(node, 0)}) / variance;
  const auto [weights, penalty] =
      GroupSolver(gram, std::move(groups)).solve(score, lambdas, inflow.weights, kTolerance);
  first = 0;
  for (const Index l : inflow.links) {
    links[l].kernel = weights.segment(first, links[l].lags.size());
    first += links[l].lags.size();
  }
  return 2 * penalty;
}

Matrix innovation_covariance(const GlobalStep& step, const ZoneMoments& moments,
                             const Links& links) {
  const Index latent = step.nodes.latent();
  Matrix contrasts = Matrix::Zero(moments.gram.rows(), latent);
  for (Index k = 0; k < latent; ++k) contrasts(moments.place(k, 0), k) = 1;
  for (const Link& link : links) {
    contrasts.col(link.to).segment(moments.place(link.from, link.lags.begin), link.lags.size()) -=
        link.kernel;
  }
  const Vector scale = moments.observed.cwiseProduct(moments.kept).cwiseSqrt().cwiseInverse();
  contrasts *= scale.asDiagonal();
  const Matrix sample = cross(contrasts, product(moments.gram, contrasts));
  Matrix covariance = Matrix::Zero(latent, latent);
  if (step.noise == GlobalStep::Noise::correlated) {
    const Index zones = step.nodes.zones;
    const double rows = moments.observed.head(zones).mean();
    covariance.topLeftCorner(zones, zones) =
        sample.topLeftCorner(zones, zones) * rows / (rows + as_real(zones));
  }
  covariance.diagonal() = sample.diagonal().cwiseMax(0).array() + 1e-9;
  return (covariance + covariance.transpose()) / 2;
}

}  // namespace

Inflow::Inflow(const ZoneMoments& moments, const Links& all, Index node) {
  for (Index l = 0; l < count(all); ++l) {
    if (all[l].to != node) continue;
    links.push_back(l);
    for (const Index place : moments.places(all[l].from, all[l].lags)) places.push_back(place);
    weights.conservativeResize(count(places));
    weights.tail(all[l].lags.size()) = all[l].kernel;
  }
}

Matrix penalty_of(const Link& link) {
  return shape_penalty(link.lags, link.shape.centre, 1 / (link.shape.width * link.shape.width));
}

double GlobalStep::run(const ZoneMoments& moments, Links& links, Model& model,
                       const Workers& workers) const {
  Vector penalties(nodes.latent());
  workers.for_each(nodes.latent(), [&](Index node) {
    penalties[node] =
        fit_node(*this, moments, node, model.zone_noise(node, node) * moments.kept[node], links);
  });
  write_stable_links(links, nodes, model, workers);
  if (noise != Noise::fixed) model.zone_noise = innovation_covariance(*this, moments, links);
  return penalties.sum();
}

}  // namespace msgm
