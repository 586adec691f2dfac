#include "core/prox/group_solver.h"

#include <utility>

#include "core/base/dense.h"

namespace msgm {

namespace {

constexpr Index kLargestRidgeStep = 400;
constexpr int kMostSweeps = 1000;

}  // namespace

GroupSolver::GroupSolver(const MatrixView& gram, std::vector<KernelProx> groups)
    : groups_(std::move(groups)), gram_(gram) {
  Index offset = 0;
  for (const KernelProx& group : groups_) {
    offsets_.push_back(offset);
    offset += group.size();
  }
  Matrix turned(gram_.rows(), gram_.cols());
  for (int side = 0; side < 2; ++side) {
    turned.setZero();
    for (Index g = 0; g < count(groups_); ++g) {
      add_product(gram_.middleCols(offsets_[g], groups_[g].size()), groups_[g].basis(),
                  turned.middleCols(offsets_[g], groups_[g].size()));
    }
    gram_ = turned.transpose();
  }
}

double GroupSolver::penalty(const Vector& lambdas, const Vector& b) const {
  double sum = 0;
  for (Index g = 0; g < count(groups_); ++g) {
    sum += lambdas[g] * groups_[g].penalty_norm(&b[offsets_[g]]);
  }
  return sum;
}

// `residual` is score - gram b.
void GroupSolver::sweep(const Vector& lambdas, Vector& b, Vector& residual) const {
  Vector point(b.size());
  Vector next(b.size());
  for (Index g = 0; g < count(groups_); ++g) {
    const Index first = offsets_[g];
    const Index size = groups_[g].size();
    for (Index i = 0; i < size; ++i) point[i] = b[first + i] + residual[first + i];
    groups_[g].apply(point.data(), lambdas[g], next.data());
    for (Index i = 0; i < size; ++i) {
      const double step = next[i] - b[first + i];
      if (step == 0) continue;
      b[first + i] = next[i];
      residual -= step * gram_.col(first + i);
    }
  }
}

void GroupSolver::ridge_step(const Vector& lambdas, Vector& b, Vector& residual) const {
  Indices moving;
  Indices moving_groups;
  Vector ridge(b.size());
  for (Index g = 0; g < count(groups_); ++g) {
    const double norm = groups_[g].penalty_norm(&b[offsets_[g]]);
    if (norm == 0 || !groups_[g].is_inside(&b[offsets_[g]], 1e-9)) continue;
    moving_groups.push_back(g);
    for (Index i = 0; i < groups_[g].size(); ++i) {
      ridge[count(moving)] = lambdas[g] * groups_[g].diagonal()[i] / norm;
      moving.push_back(offsets_[g] + i);
    }
  }
  if (count(moving_groups) < 2 || count(moving) > kLargestRidgeStep) return;
  ridge.conservativeResize(count(moving));
  Matrix system = select(gram_, moving, moving);
  system.diagonal().array() += ridge.array() + 1e-12;
  Vector step =
      msgm::solve(system, select(residual, moving) - ridge.cwiseProduct(select(b, moving)));
  for (int halving = 0; halving < 6; ++halving, step /= 2) {
    Vector next = b;
    for (Index i = 0; i < count(moving); ++i) next[moving[i]] += step[i];
    bool feasible = true;
    for (const Index g : moving_groups) {
      feasible = feasible && groups_[g].is_inside(&next[offsets_[g]], 0);
    }
    if (!feasible) continue;
    b = next;
    for (Index i = 0; i < count(moving); ++i) residual -= step[i] * gram_.col(moving[i]);
    return;
  }
}

GroupSolver::Solution GroupSolver::solve(const Vector& score, const Vector& lambdas,
                                         const Vector& start, double tolerance) const {
  Vector b(score.size());
  Vector residual(score.size());
  for (Index g = 0; g < count(groups_); ++g) {
    const Index size = groups_[g].size();
    b.segment(offsets_[g], size) =
        groups_[g].inverse().lazyProduct(start.segment(offsets_[g], size));
    residual.segment(offsets_[g], size) =
        groups_[g].basis().transpose().lazyProduct(score.segment(offsets_[g], size));
  }
  const Vector turned_score = residual;
  if (!b.isZero(0)) add_product(gram_, -b, residual);
  double last = kInfinity;
  for (int sweeps = 1; sweeps <= kMostSweeps; ++sweeps) {
    sweep(lambdas, b, residual);
    if (sweeps % 3 != 0) continue;
    const double value = penalty(lambdas, b) - b.dot(turned_score + residual) / 2;
    if (!(last - value > tolerance)) break;
    last = value;
    ridge_step(lambdas, b, residual);
  }
  Solution solution{Vector(b.size()), penalty(lambdas, b)};
  for (Index g = 0; g < count(groups_); ++g) {
    const Index size = groups_[g].size();
    solution.coefficients.segment(offsets_[g], size) =
        groups_[g].basis().lazyProduct(b.segment(offsets_[g], size));
  }
  return solution;
}

}  // namespace msgm
