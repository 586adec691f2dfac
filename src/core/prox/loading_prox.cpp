#include "core/prox/loading_prox.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

Vector loading_prox(const Vector& point, const Vector& weights) {
  const Vector shrunk = point.array().sign() * (point.array().abs() - weights.array()).max(0);
  return shrunk / std::max(1.0, shrunk.norm());
}

Vector solve_loadings(const Matrix& gram, const Vector& score, const Vector& weights,
                      Vector start) {
  Indices working;
  for (Index k = 0; k < start.size(); ++k) {
    if (start[k] != 0) working.push_back(k);
  }
  while (true) {
    const Matrix part = select(gram, working, working);
    const Vector part_score = select(score, working);
    const double step = 1 / std::max(part.norm(), 1e-12);
    const Vector thresholds = step * select(weights, working);
    Vector z = select(start, working);
    for (int iteration = 0; iteration < 500; ++iteration) {
      const Vector next = loading_prox(z + step * (part_score - part.lazyProduct(z)), thresholds);
      const double change = (next - z).norm();
      z = next;
      if (change <= 1e-6 * z.norm()) break;
    }
    for (Index i = 0; i < count(working); ++i) start[working[i]] = z[i];

    Vector excess = (score - gram.lazyProduct(start)).cwiseAbs() - weights;
    for (const Index k : working) excess[k] = 0;
    Index worst = 0;
    if (excess.size() == 0 || !(excess.maxCoeff(&worst) > 0)) return start;
    working.push_back(worst);
  }
}

}  // namespace msgm
