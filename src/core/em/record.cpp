#include "core/em/record.h"

#include <algorithm>
#include <utility>

#include "core/series/gaps.h"

namespace msgm {

namespace {

constexpr Index kSitesPerTask = 16;

}  // namespace

Record::Record(const MatrixView& y, Matrix filled, const Ranges& segments, Index local_lags,
               bool every_row)
    : y_(y), filled_(std::move(filled)), local_lags_(local_lags), gaps_(y.cols()) {
  for (const Range& segment : segments) {
    if (segment.size() > local_lags) rows_.push_back({segment.begin + local_lags, segment.end});
  }
  for (Index site = 0; has_gaps() && !every_row && site < y.cols(); ++site) {
    gaps_[site] = rows_where(y.col(site), rows_, true);
  }
  excluded_ = gaps_;
}

void Record::leave_out_gaps(Index reach) {
  excluded_ = gaps_;
  for (Index site = 0; reach > 0 && site < y_.cols(); ++site) {
    Ranges wider;
    auto within = rows_.begin();
    for (const Range& gap : gaps_[site]) {
      while (within->end < gap.end) ++within;
      if (wider.empty() || wider.back().end < gap.begin) wider.push_back(gap);
      wider.back().end =
          std::max(wider.back().end, std::min(gap.end + (gap.size() > 1 ? reach : 0), within->end));
    }
    if (2 * as_real(total_size(rows_) - total_size(wider)) >= usable(site))
      excluded_[site] = std::move(wider);
  }
}

void Record::cover(const std::vector<Indices>& neighbours, const Workers& workers) {
  std::vector<Indices> cliques = neighbours;
  for (Index site = 0; site < count(cliques); ++site)
    cliques[site].insert(cliques[site].begin(), site);
  products_.emplace(values(), rows_, local_lags_, cliques, workers);
}

SiteGrams::SiteGrams(const Record& record, const MatrixView& others, const Workers& workers)
    : record_(record),
      others_(others),
      with_others_(record.y_.cols() * (record.local_lags_ + 1), others.cols()) {
  Regressors right;
  append_lags(right, others, sequence(others.cols()), {0, 1});
  among_others_ = sum_products(right, right, record.rows_);
  workers.for_blocks(record.y_.cols(), kSitesPerTask, [&](Range block) {
    Regressors left;
    append_lags(left, record.values(), sequence(block.size(), block.begin),
                {0, record.local_lags_ + 1});
    with_others_.middleRows(block.begin * (record.local_lags_ + 1), count(left)) =
        sum_products(left, right, record.rows_);
  });
}

Matrix SiteGrams::of(Index site, const Indices& neighbours, const Indices& chosen) const {
  const Index lags = record_.local_lags_;
  Indices clique{site};
  clique.insert(clique.end(), neighbours.begin(), neighbours.end());
  Regressors regressors;
  append_lags(regressors, record_.values(), clique, {1, lags + 1});
  append_lags(regressors, others_, chosen, {0, 1});
  append_lags(regressors, record_.values(), {site}, {0, 1});
  const Ranges& excluded = record_.excluded_[site];
  if (record_.usable(site) < as_real(total_size(excluded))) {
    return gathered_products(regressors, without(record_.rows_, excluded));
  }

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
