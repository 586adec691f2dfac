#ifndef MSGM_CORE_ZONING_KMEANS_H
#define MSGM_CORE_ZONING_KMEANS_H

#include "core/base/truncated.h"

namespace msgm::start {

// Labels 0, ..., k - 1, each in use.
struct Clustering {
  Indices initial;  // from K-means alone
  Indices refined;  // after splitting one cluster and merging two for as long as that helps
};

// K-means on the rows of `points`, at least `k` of them. It takes the best of several well spread
// starts or, if `random`, one start from centroids that are uniform over the points' range.
Clustering cluster(const Matrix& points, Index k, bool random, Draws& draws,
                   const Workers& workers);

}  // namespace msgm::start

#endif
