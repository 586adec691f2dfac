#include "core/inference/system.h"

#include <algorithm>
#include <utility>

#include "core/base/dense.h"

namespace msgm {

namespace {

// Copies the equations of `part` to those of `series`, and renumbers their sources alike.
void place(const LagGraph& part, const Indices& series, LagGraph& whole) {
  for (Index to = 0; to < count(part); ++to) {
    for (const Term& term : part[to]) {
      if (term.weight != 0) whole[series[to]].push_back({series[term.from], term.lag, term.weight});
    }
  }
}

Indices site_of_each_zone(const Matrix& loadings) {
  Indices sites(loadings.cols());
  for (Index zone = 0; zone < count(sites); ++zone) loadings.col(zone).maxCoeff(&sites[zone]);
  return sites;
}

}  // namespace

Equations::Equations(LagGraph terms, LagGraph same_time, const Vector& variances)
    : terms(std::move(terms)),
      same_time(std::move(same_time)),
      scale(variances.cwiseSqrt().cwiseInverse()),
      readers(transposed(this->terms, variances.size())),
      followers(transposed(this->same_time, variances.size())) {
  for (Equation& equation : readers) {
    std::stable_sort(equation.begin(), equation.end(),
                     [](const Term& a, const Term& b) { return a.lag > b.lag; });
  }
}

void Equations::whiten(MatrixSpan residuals) const {
  for (Index i = residuals.cols() - 1; i >= 0; --i) {
    add_terms(same_time[i], residuals, {0, residuals.rows()}, -1, residuals.col(i).data());
    residuals.col(i) *= scale[i];
  }
}

void Equations::whiten_transposed(MatrixSpan white) const {
  for (Index i = 0; i < white.cols(); ++i) white.col(i) *= scale[i];
  for (Index i = 0; i < white.cols(); ++i) {
    add_terms(followers[i], white, {0, white.rows()}, -1, white.col(i).data());
  }
}

void Equations::colour(MatrixSpan white) const {
  for (Index i = 0; i < white.cols(); ++i) {
    white.col(i) /= scale[i];
    add_terms(same_time[i], white, {0, white.rows()}, 1, white.col(i).data());
  }
}

System::System(const Model& model) {
  const bool observed = model.zones_are_observed();
  hidden = observed ? 0 : model.zones();
  opening = observed ? 1 : model.local_lags;
  zone_series = observed ? site_of_each_zone(model.loadings) : sequence(hidden);
  const Index size = hidden + model.sites();
  const Indices site_series = sequence(model.sites(), hidden);

  // The noise is chained in the order of the series.
  Indices chained = sequence(model.zones());
  std::sort(chained.begin(), chained.end(),
            [&](Index a, Index b) { return zone_series[a] < zone_series[b]; });
  const NoiseChain chain(select(model.zone_noise, chained, chained));
  LagGraph terms(size);
  LagGraph same_time(size);
  Vector variances = Vector::Ones(size);
  const auto add_zones = [&] {
    place(model.global, zone_series, terms);
    place(chain.same_time, sequence(model.zones()), same_time);
    variances.head(model.zones()) = chain.variances;
  };

  kinds_[0] = {terms, same_time, variances};
  kinds_[0].scale.tail(model.sites()).setZero();
  if (!observed) add_zones();
  kinds_[1] = {terms, same_time, variances};
  if (observed) {
    add_zones();
  } else {
    LagGraph persistent = terms;
    for (Index i = 0; i < model.sites(); ++i) {
      persistent[hidden + i] = {{hidden + i, 1, model.persistence[i]}};
    }
    variances.tail(model.sites()) -= model.persistence.cwiseAbs2();
    kinds_[2] = {std::move(persistent), same_time, variances};

    place(model.local, site_series, terms);
    place(model.same_time, site_series, same_time);
    variances.tail(model.sites()) = model.site_noise;
    for (Index zone = 0; zone < hidden; ++zone) {
      for (Index i = 0; i < model.sites(); ++i) {
        const double loading = model.loadings(i, zone);
        if (loading != 0) terms[hidden + i].push_back({zone, 0, loading});
      }
    }
  }
  order = causal_order(terms);
  kinds_[3] = {std::move(terms), std::move(same_time), variances};
  for (const Equation& readers : regular().readers) {
    depth.push_back(readers.empty() ? 1 : std::max<Index>(-readers.back().lag, 1));
    lead = std::max(lead, depth.back());
  }
}

const Equations& System::equations(Index row) const {
  return kinds_[row >= opening ? 3 : std::clamp<Index>(row + 1, 0, 2)];
}

Ranges System::split(Range rows) const {
  Ranges parts;
  for (const Index limit : {Index{0}, std::min<Index>(opening, 1), opening, rows.end}) {
    const Index end = std::min(limit, rows.end);
    if (end <= rows.begin) continue;
    parts.push_back({rows.begin, end});
    rows.begin = end;
  }
  return parts;
}

}  // namespace msgm
