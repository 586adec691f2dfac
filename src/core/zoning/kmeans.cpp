#include "core/zoning/kmeans.h"

#include <algorithm>
#include <cmath>

namespace msgm::start {
namespace {

constexpr Index kStarts = 4;
constexpr Index kMostIterations = 50;
constexpr double kLeastGain = 1e-9;

struct Partition {
  Indices label;
  Vector size;
  Matrix centres;  // a row each
  double cost = 0;
};

Partition partition_of(const Matrix& points, const Indices& label, Index k) {
  Partition result{label, Vector::Zero(k), Matrix::Zero(k, points.cols())};
  for (const Index own : label) ++result.size[own];
  for (Index j = 0; j < points.cols(); ++j) {
    for (Index i = 0; i < points.rows(); ++i) result.centres(label[i], j) += points(i, j);
  }
  result.centres.array().colwise() /= result.size.array();
  result.cost = points.squaredNorm() - result.size.dot(result.centres.rowwise().squaredNorm());
  return result;
}

// Squared, with a row for each centre and a column for each point.
Matrix distances(const Matrix& centres, const Matrix& points) {
  Matrix result = -2 * outer(centres, points);
  result.colwise() += Vector(centres.rowwise().squaredNorm());
  result.rowwise() += Vector(points.rowwise().squaredNorm()).transpose();
  return result;
}

// A centre that attracts no point takes the worst placed one that can be spared.
Indices nearest_centres(const Matrix& points, const Matrix& centres) {
  const Matrix distance = distances(centres, points);
  Indices label(points.rows()), size(centres.rows());
  Vector misfit(points.rows());
  for (Index i = 0; i < count(label); ++i) {
    misfit[i] = distance.col(i).minCoeff(&label[i]);
    ++size[label[i]];
  }
  for (Index centre = 0; centre < count(size); ++centre) {
    if (size[centre] > 0) continue;
    Index worst = -1;
    for (Index i = 0; i < count(label); ++i) {
      if (size[label[i]] > 1 && (worst < 0 || misfit[i] > misfit[worst])) worst = i;
    }
    --size[label[worst]];
    label[worst] = centre;
    size[centre] = 1;
  }
  return label;
}

Partition lloyd(const Matrix& points, const Matrix& centres) {
  const Index k = centres.rows();
  Partition current = partition_of(points, nearest_centres(points, centres), k);
  for (Index i = 0; i < kMostIterations; ++i) {
    const Indices label = nearest_centres(points, current.centres);
    if (label == current.label) break;
    current = partition_of(points, label, k);
  }
  return current;
}

// Starts from one point, then always takes the point farthest from those taken.
Matrix spread_centres(const Matrix& points, Index k, Index next) {
  Matrix centres(k, points.cols());
  Vector distance = Vector::Constant(points.rows(), HUGE_VAL);
  for (Index centre = 0; centre < k; ++centre) {
    centres.row(centre) = points.row(next);
    for (Index i = 0; i < points.rows(); ++i) {
      distance[i] = std::min(distance[i], (points.row(i) - points.row(next)).squaredNorm());
    }
    distance.maxCoeff(&next);
  }
  return centres;
}

Matrix uniform_centres(const Matrix& points, Index k, Draws& draws) {
  Matrix centres(k, points.cols());
  for (Index j = 0; j < points.cols(); ++j) {
    const double low = points.col(j).minCoeff(), high = points.col(j).maxCoeff();
    for (Index i = 0; i < k; ++i) centres(i, j) = low + (high - low) * draws.next();
  }
  return centres;
}

Matrix members_of(const Matrix& points, const Partition& partition, Index cluster) {
  Matrix members(static_cast<Index>(partition.size[cluster]), points.cols());
  for (Index i = 0, row = 0; i < points.rows(); ++i) {
    if (partition.label[i] == cluster) members.row(row++) = points.row(i);
  }
  return members;
}

// Halves the cluster that gains most from it. Needs more points than clusters.
Partition split_one(const Matrix& points, const Partition& partition) {
  const Index k = partition.size.size();
  Matrix centres(k + 1, points.cols());
  double best = -HUGE_VAL;
  for (Index cluster = 0; cluster < k; ++cluster) {
    if (partition.size[cluster] < 2) continue;
    const Matrix members = members_of(points, partition, cluster);
    const Vector offset =
        (members.rowwise() - partition.centres.row(cluster)).rowwise().squaredNorm();
    Index outermost = 0;
    offset.maxCoeff(&outermost);
    const Partition halves = lloyd(members, spread_centres(members, 2, outermost));
    if (offset.sum() - halves.cost <= best) continue;
    best = offset.sum() - halves.cost;
    centres.topRows(k) = partition.centres;
    centres.row(cluster) = halves.centres.row(0);
    centres.row(k) = halves.centres.row(1);
  }
  return lloyd(points, centres);
}

// Merges the two clusters for which that costs least (Ward).
Partition merge_two(const Matrix& points, const Partition& partition) {
  const Vector& size = partition.size;
  const Index last = size.size() - 1;
  Matrix centres = partition.centres;
  Matrix cost = distances(centres, centres);
  for (Index b = 0; b <= last; ++b) {
    for (Index a = 0; a <= last; ++a) {
      cost(a, b) = a < b ? cost(a, b) * size[a] * size[b] / (size[a] + size[b]) : HUGE_VAL;
    }
  }
  Index a = 0, b = 0;
  cost.minCoeff(&a, &b);
  centres.row(a) = (size[a] * centres.row(a) + size[b] * centres.row(b)) / (size[a] + size[b]);
  centres.row(b) = centres.row(last);
  return lloyd(points, centres.topRows(last));
}

Partition refine(const Matrix& points, Partition partition, const Workers& workers) {
  while (partition.size.size() < points.rows()) {
    workers.poll();
    Partition moved = merge_two(points, split_one(points, partition));
    if (!(moved.cost < partition.cost - kLeastGain)) break;
    partition = std::move(moved);
  }
  return partition;
}

}  // namespace

Clustering cluster(const Matrix& points, Index k, bool random, Draws& draws,
                   const Workers& workers) {
  Clustering best;
  double least = HUGE_VAL;
  for (Index start = 0; start < (random ? 1 : kStarts); ++start) {
    const Matrix centres = random ? uniform_centres(points, k, draws)
                                  : spread_centres(points, k, start * points.rows() / kStarts);
    const Partition initial = lloyd(points, centres);
    const Partition refined = refine(points, initial, workers);
    if (start > 0 && refined.cost >= least - kLeastGain) continue;
    least = refined.cost;
    best = {initial.label, refined.label};
  }
  return best;
}

}  // namespace msgm::start
