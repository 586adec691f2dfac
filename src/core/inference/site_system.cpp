#include "core/inference/site_system.h"

#include <algorithm>

namespace msgm {

SiteSystem::SiteSystem(const Model& model, Row row)
    : local_(model.sites()),
      same_time_(model.sites()),
      loadings_(Matrix::Zero(model.sites(), model.zones())),
      lags_(std::max<Index>(model.local_lags, 1) + 1) {
  Vector variance = Vector::Ones(model.sites());
  if (row == Row::opening) {
    for (Index i = 0; i < model.sites(); ++i) local_[i] = {{i, 1, model.persistence[i]}};
    variance -= model.persistence.cwiseAbs2();
  } else if (row == Row::regular) {
    local_ = model.local;
    same_time_ = model.same_time;
    variance = model.site_noise;
  }
  scale_ = variance.cwiseSqrt().cwiseInverse();
  log_variance_ = variance.array().log().sum();
  if (row == Row::regular) {
    Matrix by_site = model.loadings.transpose();
    whiten(by_site);
    loadings_ = by_site.transpose();
  }
}

void SiteSystem::whiten(MatrixSpan values) const {
  // Downwards, so that each site meets its sources before they change.
  for (Index i = values.cols() - 1; i >= 0 && values.rows() > 0; --i) {
    add_terms(same_time_[i], values, {0, values.rows()}, -1, values.col(i).data());
    values.col(i) *= scale_[i];
  }
}

Matrix SiteSystem::residuals(const MatrixView& y, Range rows) const {
  Matrix values = y.middleRows(rows.begin, rows.size());
  for (Index i = 0; i < y.cols(); ++i) add_terms(local_[i], y, rows, -1, values.col(i).data());
  whiten(values);
  return values;
}

void SiteSystem::index_effects() {
  effects_.resize(local_.size() * lags_);
  for (Index to = 0; to < count(local_); ++to) {
    const auto add = [&](Index site, Index lag, double weight) {
      Equation& effect = effects_[site * lags_ + lag];
      if (effect.empty() || effect.back().from != to) effect.push_back({to, lag, 0});
      effect.back().weight += scale_[to] * weight;
    };
    const auto add_residual = [&](Index site, double weight) {
      add(site, 0, weight);
      for (const Term& term : local_[site]) add(term.from, term.lag, -weight * term.weight);
    };
    add_residual(to, 1);
    for (const Term& term : same_time_[to]) add_residual(term.from, -term.weight);
  }
}

}  // namespace msgm
