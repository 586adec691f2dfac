#ifndef MSGM_CORE_ZONING_KMEANS_H
#define MSGM_CORE_ZONING_KMEANS_H

#include "core/base/draws.h"
#include "core/base/parallel.h"

namespace msgm {

// Labels 0, ..., k - 1, each in use.
struct Clustering {
  Indices initial;  // from K-means alone
  Indices refined;  // after adding one cluster and merging two for as long as that helps
};

// K-means on the rows of `points`, with a cluster for each column. It starts from the points that
// span the greatest volume or, if `random`, from centroids that are uniform over the points' range.
Clustering cluster(const Matrix& points, bool random, Draws& draws, const Workers& workers);

}  // namespace msgm

#endif
