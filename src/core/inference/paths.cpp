#include "core/inference/paths.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/base/kernels.h"

namespace msgm {

Paths::Paths(const Model& model, const ZoneSystem& zones, Index runs)
    : model_(model),
      system_(zones),
      zone_state_(Matrix::Zero(runs, zones.size())),
      sites_(std::max<Index>(model.local_lags, 1), Matrix::Zero(runs, model.sites())) {}

Matrix Paths::zones() const { return select_columns(zone_state_, system_.heads); }

void Paths::advance(const MatrixView& zone_shocks, const MatrixView& site_shocks) {
  const Index runs = zone_state_.rows();
  Matrix zones = product(zone_state_, system_.transition);
  if (zone_shocks.size() > 0) add_outer(zone_shocks, system_.mixing, zones);
  for (Index j = system_.size() - 1; j > 0; --j) zone_state_.col(j) = zone_state_.col(j - 1);
  for (Index k = 0; k < zones.cols(); ++k) zone_state_.col(system_.heads[k]) = zones.col(k);

  next_.setZero(runs, model_.sites());
  if (site_shocks.size() > 0) next_ = site_shocks;
  add_outer(zones, model_.loadings, next_);
  Columns sources;
  std::vector<double> weights;
  for (Index i = 0; i < model_.sites(); ++i) {
    sources.clear();
    weights.clear();
    for (const Term& term : model_.local[i]) {
      sources.push_back(sites_[term.lag - 1].col(term.from).data());
      weights.push_back(term.weight);
    }
    double* out = next_.col(i).data();
    kernels::combine(sources.data(), count(sources), weights.data(), 1, 0, &out, 1, runs);
  }
  std::rotate(sites_.rbegin(), sites_.rbegin() + 1, sites_.rend());
  sites_.front().swap(next_);
}

Matrix colour_site_noise(const Model& model, Matrix white) {
  for (Index i = 0; i < model.sites(); ++i) {
    white.col(i) *= std::sqrt(model.site_noise[i]);
    add_terms(model.same_time[i], white, {0, white.rows()}, 1, white.col(i).data());
  }
  return white;
}

}  // namespace msgm
