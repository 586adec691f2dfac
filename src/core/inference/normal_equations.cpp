#include "core/inference/normal_equations.h"

#include <algorithm>

namespace msgm {

Effects::Effects(const SiteSystem& system, Index memory)
    : lags_(memory + 1),
      starts_(1, 0),
      overlaps_(lags_, system.loadings().rows() * lags_),
      with_zones_(Matrix::Zero(system.loadings().cols(), overlaps_.cols())),
      zone_information_(cross(system.loadings(), system.loadings())) {
  const Matrix by_site = system.loadings().transpose();
  Vector noise = Vector::Zero(by_site.cols());
  for (Index site = 0; site < noise.size(); ++site) {
    for (Index lag = 0; lag < lags_; ++lag) {
      for (const Term& term : system.effect(site, lag)) {
        sites_.push_back(static_cast<std::int32_t>(term.from));
        weights_.push_back(term.weight);
        with_zones_.col(site * lags_ + lag) += term.weight * by_site.col(term.from);
      }
      starts_.push_back(count(sites_));
    }
    for (Index lag = 0; lag < lags_; ++lag) {
      scatter(site, lag, 1, noise);
      for (Index other = 0; other < lags_; ++other) {
        overlaps_(other, site * lags_ + lag) = gather(site, other, noise);
      }
      for (const Term& term : system.effect(site, lag)) noise[term.from] = 0;
    }
  }
}

NormalEquations::NormalEquations(const Problem& problem)
    : problem_(problem), transition_(problem.zones.heads.size()) {
  const ZoneSystem& system = problem.zones;
  const Index size = count(system.heads);
  zone_precision_ = solve(system.noise, Matrix::Identity(size, size));
  for (Index from = 0; from < size; ++from) {
    lead_ = std::max(lead_, system.depth(from));
    for (Index lag = 1; lag <= system.depth(from); ++lag) {
      for (Index to = 0; to < size; ++to) {
        const double weight = system.transition(system.heads[from] + lag - 1, to);
        if (weight != 0) transition_[to].push_back({from, lag, weight});
      }
    }
  }
  for (const SiteSystem& sites : problem.evidence.systems()) {
    effects_.emplace_back(sites, problem.evidence.memory());
  }
}

Matrix NormalEquations::zone_prior_block() const {
  const ZoneSystem& system = problem_.zones;
  Matrix block = zone_precision_;
  for (Index lag = 0; lag < lead_; ++lag) {
    Matrix weights = Matrix::Zero(zones(), zones());
    for (Index from = 0; from < zones(); ++from) {
      if (lag < system.depth(from)) {
        weights.row(from) = system.transition.row(system.heads[from] + lag);
      }
    }
    add_outer(product(weights, zone_precision_), weights, block);
  }
  return block;
}

void NormalEquations::add_transition(Index row, const Vector& u, Vector& zones) const {
  for (Index to = 0; to < zones.size(); ++to) {
    double sum = 0;
    for (const Term& term : transition_[to]) {
      sum += term.weight * u[place(row - term.lag) + term.from];
    }
    zones[to] += sum;
  }
}

void NormalEquations::add_transition_back(Index row, const Vector& zones, Vector& u) const {
  for (Index to = 0; to < zones.size(); ++to) {
    for (const Term& term : transition_[to]) {
      u[place(row - term.lag) + term.from] += term.weight * zones[to];
    }
  }
}

void NormalEquations::add_right_side(Index row, Vector& b) const {
  const Evidence& evidence = problem_.evidence;
  const Range reached{evidence.gaps_before(row - evidence.memory()), evidence.gaps_before(row + 1)};
  Vector information(zones() + reached.size());
  evidence.information(row, information.data());
  const Vector pull = zone_precision_.lazyProduct(problem_.drive.col(row));
  b.segment(place(row), zones()) += information.head(zones()) + pull;
  add_transition_back(row, -pull, b);
  for (Index g = reached.begin; g < reached.end; ++g) {
    b[gap_place(g)] += information[zones() + g - reached.begin];
  }
}

void NormalEquations::add_product(Range rows, const Vector& u, Vector& out) const {
  Vector noise = Vector::Zero(problem_.evidence.systems().front().loadings().rows());
  for (Index row = rows.begin; row < rows.end; ++row) {
    if (row < 0) {
      out.segment(place(row), zones()) += u.segment(place(row), zones());
    } else {
      add_zone_product(row, u, out);
      add_site_product(row, u, out, noise);
    }
  }
}

void NormalEquations::add_zone_product(Index row, const Vector& u, Vector& out) const {
  Vector shortfall = -u.segment(place(row), zones());
  add_transition(row, u, shortfall);
  const Vector pull = zone_precision_.lazyProduct(shortfall);
  out.segment(place(row), zones()) -= pull;
  add_transition_back(row, pull, out);
}

// `noise` is zero before and after.
void NormalEquations::add_site_product(Index row, const Vector& u, Vector& out,
                                       Vector& noise) const {
  const Evidence& evidence = problem_.evidence;
  const Effects& effect = effects(row);
  const Range reached{evidence.gaps_before(row - evidence.memory()), evidence.gaps_before(row + 1)};
  const auto signals = u.segment(place(row), zones());
  auto pull = out.segment(place(row), zones());
  pull += effect.zone_information().lazyProduct(signals);
  if (reached.size() == 0) return;
  for (Index g = reached.begin; g < reached.end; ++g) {
    const Cell& gap = evidence.gaps()[g];
    const double value = u[gap_place(g)];
    const auto with_zones = effect.with_zones(gap.site, row - gap.row);
    effect.scatter(gap.site, row - gap.row, value, noise);
    pull -= value * with_zones;
    out[gap_place(g)] -= with_zones.dot(signals);
  }
  for (Index g = reached.begin; g < reached.end; ++g) {
    const Cell& gap = evidence.gaps()[g];
    out[gap_place(g)] += effect.gather(gap.site, row - gap.row, noise);
  }
  noise.setZero();
}

double NormalEquations::cost(Range rows) const {
  const Evidence& evidence = problem_.evidence;
  const double sites = as_real(evidence.systems().front().loadings().rows());
  const double each_gap = 2 * as_real(effects_.back().terms()) / sites +
                          as_real((evidence.memory() + 1) * (zones() + 20));
  double each_row = 200 + 2 * as_real(zones() * zones());
  for (const Equation& equation : transition_) each_row += 3 * as_real(count(equation));
  return each_row * as_real(rows.size()) +
         each_gap * as_real(evidence.gaps_before(rows.end) - evidence.gaps_before(rows.begin));
}

}  // namespace msgm
