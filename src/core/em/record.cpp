#include "core/em/record.h"

#include <cmath>

#include "core/series/gaps.h"

namespace msgm {

Record::Record(const MatrixView& y, const Ranges& segments, Index local_lags, bool every_row)
    : y_(y), local_lags_(local_lags), gaps_(y.cols()) {
  for (const auto [first, end] : segments) {
    if (end - first > local_lags) rows_.push_back({first + local_lags, end});
    if (std::isnan(y.middleRows(first, end - first).sum())) filled_.resize(y.rows(), y.cols());
  }
  for (Index site = 0; has_gaps() && !every_row && site < y.cols(); ++site)
    gaps_[site] = rows_where(y.col(site), rows_, true);
}

Matrix Record::residuals(const LagGraph& local, const Indices& sites, const Ranges& rows) const {
  Matrix left(total_size(rows), count(sites));
  double* out = left.data();
  for (const Index site : sites) {
    pack(values().col(site).data(), rows, out);
    for (const Range& range : rows) {
      add_terms(local[site], values(), range, -1, out);
      out += range.size();
    }
  }
  return left;
}

void Record::cover(std::vector<Indices> cliques, const Workers& workers) {
  for (Index site = 0; site < count(cliques); ++site)
    cliques[site].insert(cliques[site].begin(), site);
  products_.emplace(values(), rows_, local_lags_, cliques, workers);
}

SiteGrams::SiteGrams(const Record& record, const MatrixView& others, const Workers& workers)
    : record_(record),
      others_(others),
      with_others_(record.y_.cols() * (record.local_lags_ + 1), others.cols()) {
  constexpr Index kSitesPerTask = 16;
  const Regressors right = lags_of(others);
  among_others_ = sum_products(right, right, record.rows_);
  workers.for_blocks(record.y_.cols(), kSitesPerTask, [&](Range block) {
    const Regressors left =
        lags_of(record.values().middleCols(block.begin, block.size()), {0, record.local_lags_ + 1});
    with_others_.middleRows(block.begin * (record.local_lags_ + 1), count(left)) =
        sum_products(left, right, record.rows_);
  });
}

Matrix SiteGrams::of(Index site, const Indices& neighbours, const Indices& chosen) const {
  const Index lags = record_.local_lags_;
  Indices clique = neighbours;
  clique.insert(clique.begin(), site);
  Regressors regressors;
  append_lags(regressors, record_.values(), clique, {1, lags + 1});
  append_lags(regressors, others_, chosen, {0, 1});
  append_lags(regressors, record_.values(), {site}, {0, 1});
  const Ranges& excluded = record_.gaps_[site];
  if (record_.usable(site) < as_real(total_size(excluded)))
    return gathered_products(regressors, rows_where(record_.y_.col(site), record_.rows_, false));

  // The other series' places are first filled from the site's, and then written over.
  Indices places;
  Indices rows;
  for (Index c = 0; c < count(clique); ++c) {
    for (Index lag = 1; lag <= lags; ++lag) {
      places.push_back(c * (lags + 1) + lag);
      rows.push_back(clique[c] * (lags + 1) + lag);
    }
  }
  const Index first = count(places);
  places.resize(regressors.size(), 0);
  rows.resize(regressors.size(), site * (lags + 1));
  Matrix gram = select(record_.products_->gram(clique), places, places);
  Matrix mixed = select(with_others_, rows, chosen);
  mixed.middleRows(first, count(chosen)) = select(among_others_, chosen, chosen);
  gram.middleCols(first, count(chosen)) = mixed;
  gram.middleRows(first, count(chosen)) = mixed.transpose();
  if (!excluded.empty()) gram -= gathered_products(regressors, excluded);
  return gram;
}

}  // namespace msgm
