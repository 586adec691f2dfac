#include "core/series/common_level.h"

#include <cmath>

#include "core/series/autoregression.h"

namespace msgm {

// Alternating least squares from the plain mean, each over the values that are there.
CommonLevel::CommonLevel(const MatrixView& y, const Indices& sites)
    : slopes(Vector::Ones(count(sites))) {
  std::vector<Ranges> runs;
  for (const Index site : sites) runs.push_back(observed_runs(y.col(site)));
  const auto fit_level = [&] {
    level.setZero(y.rows());
    Vector squares = level;
    for (Index i = 0; i < count(sites); ++i) {
      for (const auto [first, end] : runs[i]) {
        level.segment(first, end - first) +=
            slopes[i] * y.col(sites[i]).segment(first, end - first);
        squares.segment(first, end - first).array() += slopes[i] * slopes[i] + 1e-100;
      }
    }
    // A site that hardly follows the level does not set it alone.
    const double least = slopes.squaredNorm() / as_real(4 * count(sites));
    level = (squares.array() > 0).select(level.array() / squares.array().max(least), NAN);
  };
  fit_level();
  if (count(sites) == 1) return;
  for (Index i = 0; i < count(sites); ++i) {
    const Vector shared = packed(level, runs[i]);
    slopes[i] =
        shared.dot(packed(y.col(sites[i]), runs[i]).col(0)) / (shared.squaredNorm() + 1e-100);
  }
  fit_level();
}

Vector CommonLevel::fill(const VectorView& series, Index member) const {
  const Vector shared = slopes[member] * bridge(level, FirstOrder(level).persistence());
  const Vector own = series - shared;
  return shared + bridge(own, FirstOrder(own).persistence());
}

}  // namespace msgm
