#include "core/zoning/kmeans.h"

#include <utility>

#include "core/base/dense.h"

namespace msgm {
namespace {

constexpr Index kMostIterations = 50;
constexpr Index kEffort = 1000;  // the clusters times the moves that may fail in a row

// Squared, with a row for each centre and a column for each point.
Matrix distances(const Matrix& centres, const Matrix& points) {
  Matrix result = (-2 * outer(centres, points)).colwise() + Vector(centres.rowwise().squaredNorm());
  return result.rowwise() + Vector(points.rowwise().squaredNorm()).transpose();
}

// Lloyd's algorithm. A centre that attracts no point takes the worst placed one that can be spared.
struct Partition {
  Partition(const Matrix& points, Matrix start)
      : centres(std::move(start)), label(points.rows()), misfit(points.rows()) {
    Indices before;
    for (Index round = 0; round < kMostIterations && label != before; ++round) {
      if (round > 0) before = label;
      const Matrix distance = distances(centres, points);
      size.setZero(centres.rows());
      for (Index i = 0; i < count(label); ++i) {
        misfit[i] = distance.col(i).minCoeff(&label[i]);
        ++size[label[i]];
      }
      for (const Index i : size.minCoeff() > 0 ? Indices() : falling_order(misfit)) {
        Index empty = 0;
        if (size.minCoeff(&empty) > 0 || size[label[i]] < 2) continue;
        --size[std::exchange(label[i], empty)];
        ++size[empty];
      }
      centres.setZero();
      for (Index i = 0; i < count(label); ++i)
        centres.row(label[i]) += points.row(i) / size[label[i]];
    }
  }

  Matrix centres;
  Indices label;
  Vector misfit;
  Vector size;
};

// What merging each pair of clusters would add to the misfit (Ward), above the diagonal.
Matrix merging_costs(const Partition& partition) {
  const Matrix sparseness = partition.size.cwiseInverse().replicate(1, partition.size.size());
  Matrix costs = distances(partition.centres, partition.centres)
                     .cwiseQuotient(sparseness + sparseness.transpose());
  costs.triangularView<Eigen::Lower>().setConstant(kInfinity);
  return costs;
}

// Adds a centre at a `point`, and merges the two clusters for which that costs least.
Partition moved(const Matrix& points, const Partition& partition, Index point) {
  const Index k = partition.size.size();
  Matrix centres(k + 1, points.cols());
  centres << partition.centres, points.row(point);
  const Partition finer(points, centres);
  centres = finer.centres;
  Index a = 0;
  Index b = 0;
  merging_costs(finer).minCoeff(&a, &b);
  centres.row(a) += (centres.row(b) - centres.row(a)) / (1 + finer.size[a] / finer.size[b]);
  centres.row(b) = centres.row(k);
  return {points, centres.topRows(k)};
}

}  // namespace

Clustering cluster(const Matrix& points, bool random, Draws& draws, const Workers& workers) {
  const Index k = points.cols();
  const Eigen::ArrayXXd low = points.colwise().minCoeff().replicate(k, 1);
  const Eigen::ArrayXXd high = points.colwise().maxCoeff().replicate(k, 1);
  Matrix centres = (low + high + (high - low) * draws.centred(k, k).array()) / 2;
  if (!random) {
    // The points are all of one length, so without a slope rounding would pick the first.
    const Vector slope = Vector::LinSpaced(points.rows(), 1, 1.001);
    Indices corners = pivoted_cholesky(outer(points, points), slope).pivots;
    corners.resize(k);
    centres = select(points, corners);
  }
  Partition best(points, centres);
  const Indices initial = best.label;
  // Points are drawn by their misfit, until so many in a row bring no gain, or none can.
  for (Index failed = 0; failed <= kEffort / k; ++failed) {
    if (best.misfit.sum() <= merging_costs(best).minCoeff() + 1e-9) break;
    workers.poll();
    Index point = 0;
    (best.misfit.array() / (1 + draws.centred(points.rows(), 1).array())).maxCoeff(&point);
    Partition trial = moved(points, best, point);
    if (trial.misfit.sum() < best.misfit.sum() - 1e-9) best = std::move(trial), failed = -1;
  }
  return {initial, best.label};
}

}  // namespace msgm
