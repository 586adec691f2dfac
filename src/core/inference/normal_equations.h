#ifndef MSGM_CORE_INFERENCE_NORMAL_EQUATIONS_H
#define MSGM_CORE_INFERENCE_NORMAL_EQUATIONS_H

#include <cstdint>

#include "core/inference/filter.h"

namespace msgm {

// A SiteSystem's effects, packed for the inner loops. `noise` has a value for each site.
class Effects {
 public:
  Effects(const SiteSystem& system, Index memory);

  // noise += value * effect(site, lag)
  void scatter(Index site, Index lag, double value, Vector& noise) const {
    const Index column = site * lags_ + lag;
    for (Index i = starts_[column]; i < starts_[column + 1]; ++i) {
      noise[sites_[i]] += value * weights_[i];
    }
  }
  // effect(site, lag)' noise
  double gather(Index site, Index lag, const Vector& noise) const {
    const Index column = site * lags_ + lag;
    double sum = 0;
    for (Index i = starts_[column]; i < starts_[column + 1]; ++i) {
      sum += weights_[i] * noise[sites_[i]];
    }
    return sum;
  }
  // The weight of a site's value in its own noise.
  double own(Index site) const { return weights_[starts_[site * lags_]]; }
  // effect(site, lag)' effect(site, other)
  double overlap(Index site, Index lag, Index other) const {
    return overlaps_(other, site * lags_ + lag);
  }
  // loadings' effect(site, lag)
  auto with_zones(Index site, Index lag) const { return with_zones_.col(site * lags_ + lag); }
  const Matrix& zone_information() const { return zone_information_; }  // loadings' loadings
  Index terms() const { return count(weights_); }

 private:
  Index lags_;
  Indices starts_;
  std::vector<std::int32_t> sites_;
  std::vector<double> weights_;
  Matrix overlaps_;
  Matrix with_zones_;
  Matrix zone_information_;
};

// The equations H u = b for the posterior mean, as a sum over rows and without forming H. The
// unknowns u come row by row, from row -lead(): the zone signals, then the gaps.
class NormalEquations {
 public:
  explicit NormalEquations(const Problem& problem);

  const Problem& problem() const { return problem_; }
  Index zones() const { return zone_precision_.rows(); }
  Index lead() const { return lead_; }
  Index place(Index row) const {
    return (lead_ + row) * zones() + problem_.evidence.gaps_before(row);
  }
  Index gap_place(Index gap) const {
    return (lead_ + problem_.evidence.gaps()[gap].row + 1) * zones() + gap;
  }
  const Effects& effects(Index row) const { return effects_[problem_.evidence.kind(row)]; }

  // What the zone equations of all rows add to one row's block of H.
  Matrix zone_prior_block() const;

  // zones += transition' (the signals in `u` before `row`)
  void add_transition(Index row, const Vector& u, Vector& zones) const;
  // The signals in `u` before `row` += transition * zones
  void add_transition_back(Index row, const Vector& zones, Vector& u) const;

  void add_right_side(Index row, Vector& b) const;
  // out += H u, for the terms of H from `rows`, which start from -lead().
  void add_product(Range rows, const Vector& u, Vector& out) const;
  // About the time that add_product() takes, in nanoseconds.
  double cost(Range rows) const;

 private:
  void add_zone_product(Index row, const Vector& u, Vector& out) const;
  void add_site_product(Index row, const Vector& u, Vector& out, Vector& noise) const;

  const Problem& problem_;
  Index lead_ = 0;
  LagGraph transition_;
  Matrix zone_precision_;
  std::vector<Effects> effects_;
};

}  // namespace msgm

#endif
