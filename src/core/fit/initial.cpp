#include "core/fit/initial.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/em/site_step.h"

namespace msgm {

namespace {

// Each zone's mean of `series` over the members whose `weight` is 1 in a row, and their number.
template <typename Series>
Matrix zone_means(const std::vector<Indices>& members, Matrix& counts, const Workers& workers,
                  Series series_and_weight) {
  Matrix means = Matrix::Zero(counts.rows(), counts.cols());
  counts.setZero();
  workers.for_each(count(members), [&](Index zone) {
    for (const Index site : members[zone]) {
      const auto [series, weight] = series_and_weight(site);
      means.col(zone) += series.cwiseProduct(weight);
      counts.col(zone) += weight;
    }
  });
  return means.cwiseQuotient(counts.cwiseMax(1));
}

double lag_one_correlation(const Record& record, Index site) {
  double pairs = 0;
  double squares = 1e-300;
  for (const Range& segment : record.segments()) {
    const auto now = record.raw().col(site).segment(segment.begin + 1, segment.size() - 1).array();
    const auto before = record.raw().col(site).segment(segment.begin, segment.size() - 1).array();
    pairs += (now * before).isNaN().select(0, 2 * now * before).sum();
    squares += (now * before).isNaN().select(0, now.square() + before.square()).sum();
  }
  return std::clamp(pairs / squares, -0.9999, 0.9999);
}

}  // namespace

Initial::Initial(const Record& record, const Indices& labels, Index zones, Index local_lags,
                 const Workers& workers)
    : informed(record.values().rows(), zones) {
  const MatrixView y = record.values();
  const Index sites = y.cols();
  const std::vector<Indices> members = members_of(labels, zones);
  model.global.resize(zones);
  model.forcing.resize(zones);
  model.zone_noise.setIdentity(zones, zones);
  model.local.resize(sites);
  model.same_time.resize(sites);
  model.loadings.setZero(sites, zones);
  model.site_noise.setOnes(sites);
  model.persistence.resize(sites);
  model.local_lags = local_lags;

  const Matrix means = zone_means(members, informed, workers, [&](Index site) {
    return std::pair<Vector, Vector>{y.col(site),
                                     (!record.raw().col(site).array().isNaN()).cast<double>()};
  });
  workers.for_each(sites, [&](Index site) {
    Regressors regressors;
    append_lags(regressors, y, {site}, {0, local_lags + 1});
    if (labels[site] >= 0 && members[labels[site]].size() > 2) {
      append_lags(regressors, means, {labels[site]}, {0, local_lags + 1});
    }
    const Matrix gram = record.gram(site, regressors);
    const Partialled part(gram, sequence(count(regressors) - 1, 1), {0}, 1e-6);
    append_kernel(model.local[site], site, part.slopes.col(0).head(local_lags));
    model.persistence[site] = lag_one_correlation(record, site);
  });
  signals = zone_means(members, informed, workers, [&](Index site) {
    return std::pair<Vector, Vector>{site_residual(model, site, y, Matrix(), record.rows()),
                                     record.usable_mask(site)};
  });
  informed = informed.cwiseMin(1);
  for (Index k = 0; k < zones; ++k) {
    signals.col(k) *= std::sqrt(informed.col(k).sum() / (signals.col(k).squaredNorm() + 1e-300));
  }
}

}  // namespace msgm
