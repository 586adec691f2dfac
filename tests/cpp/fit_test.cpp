#include "core/fit/fit.h"

#include <algorithm>

#include "samples.h"

namespace msgm {
namespace {

constexpr Index kRows = 1200;
constexpr Index kDelay = 6;

// Three zones of `size` sites, with gaps. Each site follows the one before it by a row, and each
// zone feeds the next.
struct Chain {
  explicit Chain(Index size)
      : y(kRows, 3 * size), places(3 * size, 0), sizes(Matrix::Zero(3 * size, 2)) {
    Draws draws(1);
    Vector signal = Vector::Zero(kRows);
    options.zones = 3;
    options.fixed_zones = true;
    options.clip = 3;
    options.tolerance = 1e-4;
    options.most_iterations = 4;
    options.global_lags = 12;
    for (Index site = 0; site < y.cols(); ++site) {
      const bool first = site % size == 0;
      if (first) {
        Vector inflow = noise(kRows, 1, draws);
        inflow.tail(kRows - kDelay) += 0.4 * signal.head(kRows - kDelay);
        signal = persisting(inflow, 0.5);
      }
      y.col(site) = signal + 0.3 * noise(kRows, 1, draws);
      if (!first) y.col(site).tail(kRows - 1) += 0.3 * y.col(site - 1).head(kRows - 1);
      y.col(site) *= std::sqrt(as_real(kRows)) / y.col(site).norm();
      options.labels.push_back(site / size);
      options.neighbours.push_back(first ? Indices{} : Indices{site - 1});
    }
    y.col(1).segment(300, 40).setConstant(NAN);
  }

  Fit fit(Index threads = 1) const {
    return fit_model({y, {{0, kRows}}, y, places, sizes, {}}, options, {Workers{threads}});
  }

  Matrix y, places, sizes;
  Options options;
};

void check_chain(const Fit& fit) {
  Index kept = 0;
  for (const Link& link : fit.structure.links) {
    if (link.status != Link::Status::kept) continue;
    ++kept;
    CHECK(link.to == link.from + 1);
    CHECK(link.travel.time == doctest::Approx(kDelay + 1).epsilon(0.15));
  }
  CHECK(kept == 2);
}

}  // namespace

TEST_CASE("a chain of zones with inner structure is found, alike on any number of threads") {
  const Chain chain(3);
  const Fit fit = chain.fit();
  check_chain(fit);
  CHECK(fit.trained.objectives == chain.fit(2).trained.objectives);
}

TEST_CASE("a river of single gauges is found as a forest") {
  Chain chain(1);
  chain.options.forest = chain.options.within_step = true;
  const Fit fit = chain.fit();
  check_chain(fit);
  CHECK(fit.plan.observed);
  CHECK(fit.structure.links.size() == 6);
}

TEST_CASE("the paper's objective never rises") {
  Chain chain(2);
  chain.options.paper = true;
  const std::vector<double> objectives = chain.fit().trained.objectives;
  CHECK(objectives.size() > 3);
  CHECK(std::is_sorted(objectives.rbegin(), objectives.rend()));
}

}  // namespace msgm
