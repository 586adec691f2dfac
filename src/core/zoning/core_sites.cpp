#include "core/zoning/core_sites.h"

#include <cmath>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"

namespace msgm {

Likenesses::Likenesses(const MatrixView& a, const MatrixView& b, const Workers& workers)
    : Correlations(a, b, workers) {
  const Vector own = lag_one_correlations(a, workers);
  const Eigen::ArrayXXd memory =
      outer(own, a.data() == b.data() ? own : lag_one_correlations(b, workers)).cwiseMax(0);
  samples = (rows.array() < as_real(tuning::kRowsPerLag))
                .select(0, rows.array() * (1 - memory) / (1 + memory));
  value = (samples.array() > 0).select(value, 0);
}

bool Likenesses::beyond_chance(Index i, Index j, Index pairs) const {
  return std::pow(std::atanh(0.999999 * value(i, j)), 2) * (samples(i, j) - 3) >
         2 * std::log(as_real(pairs + 1) / tuning::kFalseAlarm);
}

Core::Core(const Indices& sample, const Likenesses& among, const Matrix& attainable, Index zones) {
  const Index n = count(sample);
  const Matrix value = among.value.cwiseQuotient(attainable);
  Matrix evidence = among.value.array() * among.value.array().abs() * among.samples.array();
  evidence.diagonal().setConstant(-kInfinity);
  // A site's partner is the other whose positive correlation with it is best established.
  Indices partner(n);
  Vector strength(n);
  Vector best(n);
  for (Index i = 0; i < n; ++i) {
    strength[i] = evidence.col(i).maxCoeff(&partner[i]);
    best[i] = std::max(value(i, partner[i]), 0.01);
  }
  Indices members;
  for (const Index i : falling_order(strength)) {
    const bool related = strength[i] > 0 && among.beyond_chance(i, partner[i], n * (n - 1) / 2);
    if (related || count(members) < std::max<Index>(zones, 1)) members.push_back(i);
  }
  std::sort(members.begin(), members.end());
  // With one signal behind them, two sites correlate by the product of their loadings. The partner
  // and its own partner are taken to load equally.
  loading.resize(count(members));
  for (const Index i : members) {
    loading[count(sites)] = best[i] / std::sqrt(std::max(best[i], best[partner[i]]));
    sites.push_back(sample[i]);
  }
  const Eigen::ArrayXXd shared = outer(loading, loading);
  const Eigen::ArrayXXd within = select(value, members, members);
  // Many similarities reach 1. The correlation then ranks them, not the order of the sites.
  similarity = (within / shared).max(-1).min(1) + 1e-6 * within;
  similarity.diagonal().setOnes();
  // What is attainable counts twice: it scales the sampling error, and is itself only a guess.
  weight = select(among.samples, members, members).array() *
           (shared * select(attainable, members, members).array().square()).square();
}

}  // namespace msgm
