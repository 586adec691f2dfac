#include "core/zoning/embedding.h"

#include <algorithm>

namespace msgm::start {
namespace {

constexpr Index kNeighbourDimensions = 16;

Matrix unit_rows(Matrix points) {
  const Vector length = points.rowwise().norm().cwiseMax(1e-100);
  points.array().colwise() /= length.array();
  return points;
}

}  // namespace

Matrix spectral_embedding(const Core& core, Index zones, Draws& draws, const Workers& workers) {
  // The power fades what a shared driver or a link adds between zones. Weak sites count less.
  Matrix affinity = core.similarity.array().max(0).square().square();
  const Vector degree = core.loading.cwiseProduct(product(affinity, core.loading));
  const Vector scale = core.loading.cwiseQuotient(degree.cwiseSqrt());
  affinity = scale.asDiagonal() * affinity * scale.asDiagonal();
  return unit_rows(leading_eigen(affinity, zones, draws, workers).vectors);
}

Matrix neighbour_embedding(const Panel& panel, const Indices& sample, const Matrix& correlation,
                           Index zones, Draws& draws, const Workers& workers) {
  const Index rank =
      std::min({std::max(kNeighbourDimensions, zones), count(sample), panel.values.rows()});
  const Matrix weights = leading_eigen(correlation, rank, draws, workers).vectors;
  const Matrix points = correlate(panel, combine(panel, sample, weights, workers), workers).value;
  if (rank <= kNeighbourDimensions) return unit_rows(points);
  // Dropping components would drop whole zones; a random projection keeps them all apart.
  return unit_rows(product(points, unit_rows(draws.centred(rank, kNeighbourDimensions)), workers));
}

}  // namespace msgm::start
