#include "core/em/zone_step.h"

#include <algorithm>
#include <utility>

#include "core/base/tuning.h"
#include "core/prox/group_solver.h"

namespace msgm {

namespace {

constexpr Index kCachedRows = 1024;
constexpr double kSolverTolerance = 1e-3;  // in log likelihood

using Inflow = std::vector<Kernel*>;

// `gram` is of the kernels' functions, and `score` has their products with the node, both over its
// variance. Returns the coefficients.
Vector fit_kernels(const Inflow& inflow, Matrix gram, const Vector& score, bool reshapes) {
  Vector start(score.size());
  Indices firsts{0};
  for (const Kernel* kernel : inflow) {
    start.segment(firsts.back(), kernel->basis.cols()) = kernel->coefficients;
    firsts.push_back(firsts.back() + kernel->basis.cols());
  }
  const Vector slope = score - product(gram, start);
  Vector lambdas(count(inflow));
  std::vector<KernelProx> groups;
  for (Index k = 0; k < count(inflow); ++k) {
    Kernel& kernel = *inflow[k];
    const Index size = kernel.basis.cols();
    if (reshapes) reshape(kernel, slope.segment(firsts[k], size));
    auto block = gram.block(firsts[k], firsts[k], size, size);
    block.diagonal() += kernel.ridge;
    lambdas[k] = kernel.lambda / 2;
    groups.push_back(kernel.lambda > 0
                         ? KernelProx(block, kernel.shape_metric(), kernel.bounds)
                         : KernelProx::standardised(block, Vector::Ones(size), kernel.bounds));
  }
  Vector weights = GroupSolver(gram, std::move(groups))
                       .solve(score, lambdas, start, kSolverTolerance)
                       .coefficients;
  for (Index k = 0; k < count(inflow); ++k)
    inflow[k]->coefficients = weights.segment(firsts[k], firsts[k + 1] - firsts[k]);
  return weights;
}

}  // namespace

NodeMoments::NodeMoments(const Signals& signals, const Panel& panel)
    : signals_(signals),
      segments_(panel.segments),
      lead_(signals.past[0].rows()),
      series_(total_size(segments_) + lead_ * count(segments_), signals.means.cols()) {
  for (Index s = 0, row = 0; s < count(segments_); row += lead_ + segments_[s++].size()) {
    const auto [first, end] = segments_[s];
    series_.middleRows(row, lead_ + end - first) << signals.past[s],
        signals.means.middleRows(first, end - first);
  }
}

Matrix NodeMoments::gram(const LagGraph& sums, const Vector& weights) const {
  const Index size = count(sums);
  Matrix result = Matrix::Zero(size, size);
  Matrix block(kCachedRows + 8, size);
  for (Index s = 0, shift = 0; s < count(segments_); shift += lead_ + segments_[s++].size()) {
    const auto [first, end] = segments_[s];
    for (Index t = first; t < end; t += kCachedRows) {
      auto values = block.topRows(std::min(kCachedRows, end - t));
      values.setZero();
      const Index row = shift + lead_ + t - first;
      for (Index j = 0; j < size; ++j)
        add_terms(sums[j], series_, {row, row + values.rows()}, 1, values.col(j).data());
      if (weights.size() > 0) values.array().colwise() *= weights.segment(t, values.rows()).array();
      add_lower_gram(values, result);
    }
  }
  const double counted = rows(weights);
  for (Index j = 0; j < size; ++j) {
    for (Index i = j; i < size; ++i)
      result(j, i) = result(i, j) += counted * signals_.covariance(sums[i], sums[j]);
  }
  return result;
}

LagGraph functions_of(const Kernel& kernel) {
  LagGraph functions;
  for (Index j = 0; j < kernel.basis.cols(); ++j)
    functions.push_back(kernel_terms(kernel.from, kernel.lags.begin, kernel.basis.col(j)));
  return functions;
}

void update_zones(const NodeMoments& moments, const ZoneRules& rules, Kernels& kernels,
                  Model& model, const Workers& workers) {
  std::vector<Inflow> inflows(rules.rows.size());
  for (Kernel& kernel : kernels) inflows[kernel.to].push_back(&kernel);
  const Index width = rules.complete ? count(inflows) : 1;
  const Workers inner = workers.within(count(inflows) / width);
  workers.for_blocks(count(inflows), width, [&](Range nodes) {
    LagGraph sums;
    for (const Kernel* kernel : inflows[nodes.begin]) {
      for (Equation& function : functions_of(*kernel)) sums.push_back(std::move(function));
    }
    const Index size = count(sums);
    for (Index node = nodes.begin; node < nodes.end; ++node) sums.push_back({{node, 0, 1}});
    const Matrix gram = moments.gram(sums, rules.rows[nodes.begin]);
    inner.for_each(nodes.size(), [&](Index i) {
      const Index node = nodes.begin + i;
      double& variance = model.zone_noise(node, node);
      const auto among = gram.topLeftCorner(size, size);
      const Vector score = gram.col(size + i).head(size);
      const Vector weights =
          fit_kernels(inflows[node], among / variance, score / variance, rules.complete);
      const double squares =
          gram(size + i, size + i) - weights.dot(2 * score - product(among, weights));
      if (!rules.fixed_noise)
        variance =
            std::max(squares / std::max(moments.rows(rules.rows[node]), 1.0), tuning::kLeastNoise);
    });
  });
  write_kernels(kernels, model);
}

}  // namespace msgm
