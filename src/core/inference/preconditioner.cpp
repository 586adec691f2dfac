#include "core/inference/preconditioner.h"

#include <algorithm>
#include <cmath>

namespace msgm {

namespace {

constexpr double kBareShare = 0.9;

}  // namespace

Preconditioner::Preconditioner(const NormalEquations& equations)
    : equations_(equations),
      evidence_(equations.problem().evidence),
      bare_(evidence_.rows()),
      previous_(evidence_.gaps().size(), -1),
      bands_(evidence_.memory() + 1, count(evidence_.gaps())) {
  const Matrix& loadings = evidence_.systems().back().loadings();
  Indices latest(loadings.rows(), -1);
  for (Index row = 0; row < evidence_.rows(); ++row) {
    const Range gaps = gaps_of({row, row + 1});
    bare_[row] = as_real(gaps.size()) >= kBareShare * as_real(loadings.rows());
    for (Index g = gaps.begin; g < gaps.end && !bare_[row]; ++g) {
      Index& last = latest[evidence_.gaps()[g].site];
      if (last >= evidence_.gaps_before(row - evidence_.memory())) previous_[g] = last;
      last = g;
    }
  }
  const Matrix identity = Matrix::Identity(equations.zones(), equations.zones());
  const Matrix prior = equations.zone_prior_block();
  unseen_inverse_ = solve(prior, identity);
  seen_inverse_ = solve(prior + cross(loadings, loadings), identity);
}

Range Preconditioner::gaps_of(Range rows) const {
  return {evidence_.gaps_before(rows.begin), evidence_.gaps_before(rows.end)};
}

const Matrix& Preconditioner::zone_inverse(Index row) const {
  const bool seen = row >= 0 && &evidence_.system(row) == &evidence_.systems().back();
  return seen ? seen_inverse_ : unseen_inverse_;
}

// The entry of H between two gaps of one site.
double Preconditioner::coupling(Index gap, Index earlier) const {
  const Cell& cell = evidence_.gaps()[gap];
  const Index first = evidence_.gaps()[earlier].row;
  double sum = 0;
  for (Index row = cell.row; row < std::min(first + evidence_.memory() + 1, window_.end); ++row) {
    sum += equations_.effects(row).overlap(cell.site, row - cell.row, row - first);
  }
  return sum;
}

void Preconditioner::focus(Range window) {
  window_ = window;
  const Range gaps = gaps_of(window);
  Indices chain;
  for (Index g = gaps.begin; g < gaps.end; ++g) {
    const Index row = evidence_.gaps()[g].row;
    const Index oldest = std::max(gaps.begin, evidence_.gaps_before(row - evidence_.memory()));
    chain.clear();
    for (Index earlier = g; earlier >= oldest; earlier = previous_[earlier]) {
      chain.push_back(earlier);
    }
    auto band = bands_.col(g);
    band.setZero();
    for (Index j = count(chain) - 1; j > 0; --j) {
      const Index shared = count(chain) - 1 - j;
      const auto other = bands_.col(chain[j]);
      band[j] = other[0] *
                (coupling(g, chain[j]) - band.segment(j + 1, shared).dot(other.segment(1, shared)));
    }
    const double diagonal = coupling(g, g);
    band[0] = 1 / std::sqrt(std::max(diagonal - band.squaredNorm(), 1e-14 * diagonal));
  }
}

void Preconditioner::apply(const Vector& residual, Vector& out) const {
  const Index first = equations_.place(window_.begin);
  const Index size = equations_.place(window_.end) - first;
  const Index zones = equations_.zones();
  const Index reach = std::max(window_.begin - equations_.lead(), -equations_.lead());
  out.segment(first, size) = residual.segment(first, size);
  for (Index row = window_.end - 1; row >= window_.begin; --row) {
    if (is_bare(row)) sweep_back(row, out);
  }
  for (Index row = reach; row < window_.end; ++row) {
    if (is_bare(row)) {
      sweep_forward(row, out);
    } else {
      out.segment(equations_.place(row), zones).setZero();
    }
  }
  for (Index row = window_.begin; row < window_.end; ++row) {
    const Index at = equations_.place(row);
    if (is_bare(row)) continue;
    out.segment(at, zones) = zone_inverse(row).lazyProduct(residual.segment(at, zones));
  }
  solve_sites(out);
}

void Preconditioner::solve_sites(Vector& values) const {
  const Range gaps = gaps_of(window_);
  const auto each_previous = [&](Index g, auto visit) {
    Index earlier = previous_[g];
    for (Index j = 1; j < bands_.rows() && earlier >= gaps.begin; ++j) {
      visit(bands_(j, g), values[equations_.gap_place(earlier)]);
      earlier = previous_[earlier];
    }
  };
  for (Index g = gaps.begin; g < gaps.end; ++g) {
    if (bare_[evidence_.gaps()[g].row]) continue;
    double& value = values[equations_.gap_place(g)];
    each_previous(g, [&](double weight, double earlier) { value -= weight * earlier; });
    value *= bands_(0, g);
  }
  for (Index g = gaps.end - 1; g >= gaps.begin; --g) {
    if (bare_[evidence_.gaps()[g].row]) continue;
    const double value = values[equations_.gap_place(g)] *= bands_(0, g);
    each_previous(g, [&](double weight, double& earlier) { earlier -= weight * value; });
  }
}

// The bare rows' own equations are a triangular system T. This is one row of a solve with T'.
void Preconditioner::sweep_back(Index row, Vector& values) const {
  const Effects& effect = equations_.effects(row);
  const Matrix& loadings = evidence_.system(row).loadings();
  const Range gaps = gaps_of({row - evidence_.memory(), row + 1});
  Vector noise = Vector::Zero(loadings.rows());
  for (Index g = gaps.end - 1; g >= gaps.begin; --g) {
    const Cell& gap = evidence_.gaps()[g];
    if (!is_bare(gap.row)) continue;
    double& value = values[equations_.gap_place(g)];
    value -= effect.gather(gap.site, row - gap.row, noise);
    if (gap.row == row) noise[gap.site] = value /= effect.own(gap.site);
  }
  auto signals = values.segment(equations_.place(row), equations_.zones());
  const Vector pull = signals + cross(loadings, noise);
  equations_.add_transition_back(row, pull, values);
  signals = equations_.problem().zones.noise.lazyProduct(pull);
}

// One row of a solve with T.
void Preconditioner::sweep_forward(Index row, Vector& values) const {
  const Effects& effect = equations_.effects(row);
  const Range gaps = gaps_of({row - evidence_.memory(), row + 1});
  Vector signals = values.segment(equations_.place(row), equations_.zones());
  equations_.add_transition(row, values, signals);
  values.segment(equations_.place(row), equations_.zones()) = signals;
  Vector noise = -product(evidence_.system(row).loadings(), signals);
  for (Index g = gaps.begin; g < gaps.end; ++g) {
    const Cell& gap = evidence_.gaps()[g];
    if (!is_bare(gap.row)) continue;
    double& value = values[equations_.gap_place(g)];
    if (gap.row == row) value = (value - noise[gap.site]) / effect.own(gap.site);
    effect.scatter(gap.site, row - gap.row, value, noise);
  }
}

double Preconditioner::scaled_squares(Range rows, const Vector& residual) const {
  double sum = 0;
  for (Index row = rows.begin; row < rows.end; ++row) {
    const auto signals = residual.segment(equations_.place(row), equations_.zones());
    sum += signals.cwiseAbs2().dot(zone_inverse(row).diagonal());
  }
  const Range gaps = gaps_of({std::max(rows.begin, rows.end - evidence_.memory()), rows.end});
  for (Index g = gaps.begin; g < gaps.end; ++g) {
    const double value = residual[equations_.gap_place(g)];
    sum += value * value / coupling(g, g);
  }
  return sum;
}

}  // namespace msgm
