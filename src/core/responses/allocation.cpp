#include "core/responses/allocation.h"

#include <algorithm>
#include <cmath>

#include "core/series/regression.h"

namespace msgm {

namespace {

constexpr int kSweeps = 10'000;
constexpr double kMet = 1e-10;

// The sum of `sign` times the gains of some parts is at most `bound`.
struct Constraint {
  std::vector<std::pair<Index, Index>> parts;  // site and part
  double sign = 1;
  double bound = 1;
  double multiplier = 0;
};

Matrix gain_covariance(const SiteResponse& response) {
  Indices gains;
  Indices shapes;
  for (Index j = 0; j < response.covariance.cols(); ++j)
    (j % GammaKernel::kTerms == 0 ? gains : shapes).push_back(j);
  return Partialled(response.covariance, shapes, gains).gram;
}

}  // namespace

// Hildreth's method: coordinate ascent on the multipliers of the quadratic programme.
void allocate_gains(std::vector<SiteResponse>& responses, Index inputs) {
  std::vector<Constraint> constraints(inputs);
  std::vector<Matrix> covariances;
  for (Index site = 0; site < count(responses); ++site) {
    covariances.push_back(gain_covariance(responses[site]));
    for (Index part = 0; part < count(responses[site].parts); ++part) {
      constraints[responses[site].parts[part].input].parts.emplace_back(site, part);
      constraints.push_back({{{site, part}}, -1, 0});
    }
  }
  double moved = kInfinity;
  for (int sweep = 0; sweep < kSweeps && moved > kMet; ++sweep) {
    moved = 0;
    for (Constraint& constraint : constraints) {
      double excess = -constraint.bound;
      double variance = 1e-300;
      for (const auto& [site, part] : constraint.parts) {
        excess += constraint.sign * responses[site].parts[part].gain;
        for (const auto& [other_site, other] : constraint.parts)
          variance += other_site == site ? covariances[site](part, other) : 0;
      }
      const double step = std::max(excess / variance, -constraint.multiplier);
      constraint.multiplier += step;
      moved = std::max(moved, std::abs(step) * variance);
      for (const auto& [site, part] : constraint.parts) {
        for (Index other = 0; other < covariances[site].rows(); ++other)
          responses[site].parts[other].gain -=
              step * constraint.sign * covariances[site](other, part);
      }
    }
  }
  for (SiteResponse& response : responses) {
    for (Part& part : response.parts) part.gain = part.gain < kMet ? 0 : part.gain;
  }
}

}  // namespace msgm
