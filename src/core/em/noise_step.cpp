#include "core/em/noise_step.h"

#include <algorithm>

#include "core/base/tuning.h"
#include "core/em/neighbours.h"
#include "core/series/gaps.h"
#include "core/series/regression.h"

namespace msgm {

void correlate_zones(Model& model, Index zones, const NodeMoments& moments, bool damped) {
  LagGraph residuals(model.global.begin(), model.global.begin() + zones);
  for (Index zone = 0; zone < zones; ++zone) residuals[zone].push_back({zone, 0, -1});
  const Matrix gram = moments.gram(residuals, {});
  Vector variances = model.zone_noise.diagonal().head(zones);
  if (damped) variances = variances.cwiseMax(gram.diagonal() / moments.rows({}));
  const Vector scale = (variances.array() / (gram.diagonal().array() + 1e-100)).sqrt();
  // Shrunk as the zones near the rows in number.
  const double kept = moments.rows({}) / (moments.rows({}) + as_real(zones));
  model.zone_noise.topLeftCorner(zones, zones) = kept * gram.cwiseProduct(outer(scale, scale));
  model.zone_noise.diagonal().head(zones) = variances;
}

void correlate_sites(Model& model, const Panel& panel, const Record& record, const Signals& signals,
                     const std::vector<Indices>& neighbours, double tolerance, bool damped,
                     const Workers& workers) {
  // So many rows settle a site's few weights, within so many values in all.
  const Ranges rows =
      spread_sample(record.rows(), 256, std::min<Index>(15'000'000 / model.sites(), 1 << 15));
  Matrix residuals = record.residuals(model.local, sequence(model.sites()), rows);
  add_outer(packed(signals.means, rows), -model.loadings, residuals);
  std::vector<Indices> cliques(model.sites());
  for (Index site = 0; site < model.sites(); ++site) {
    cliques[site] = {site};
    for (const Index other : neighbours[site]) {
      if (other < site && count(cliques[site]) <= tuning::kSameTimeSources)
        cliques[site].push_back(other);
    }
  }
  const LaggedProducts products(residuals, {{0, residuals.rows()}}, 0, cliques, workers);
  workers.for_each(model.sites(), [&](Index site) {
    Indices columns = cliques[site];
    std::rotate(columns.begin(), columns.begin() + 1, columns.end());
    const Ranges gaps =
        rows_where(packed(panel.y.col(site), rows).col(0), {{0, residuals.rows()}}, true);
    const double size = as_real(residuals.rows() - total_size(gaps));
    const Index sources = count(columns) - 1;
    if (size <= as_real(2 * sources)) return;
    Regressors regressors;
    append_lags(regressors, residuals, columns, {0, 1});
    Matrix gram = products.gram(columns) - gathered_products(regressors, gaps);
    if (signals.covariances.cols() > 0) {
      const Matrix loadings = select(model.loadings, columns);
      gram += size * outer(product(loadings, signals.covariance_at(0)), loadings);
    }
    const double variance = gram(sources, sources) / size;
    if (damped) model.site_noise[site] = std::max(model.site_noise[site], variance);
    if (sources == 0 || !(variance > 0)) return;
    // The penalty only selects the sources.
    const NeighbourRegression regression(gram, 1, tolerance * size);
    const Vector contrast = regression.select(regression.automatic_threshold(variance), variance);
    Indices kept;
    for (Index j = 0; j < sources; ++j) {
      if (contrast[j] != 0) kept.push_back(j);
    }
    const Partialled fit(gram, kept, {sources});
    for (Index j = 0; j < count(kept); ++j)
      model.same_time[site].push_back({columns[kept[j]], 0, fit.slopes(j, 0)});
    const double left = fit.gram(0, 0) / (size - as_real(count(kept)));
    model.site_noise[site] *= std::clamp(left / variance, tuning::kStartNoise, 1.0);
  });
}

}  // namespace msgm
