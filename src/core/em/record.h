#ifndef MSGM_CORE_EM_RECORD_H
#define MSGM_CORE_EM_RECORD_H

#include <optional>

#include "core/series/lag_graph.h"
#include "core/series/lagged_products.h"
#include "core/series/panel.h"

namespace msgm {

// The record as the M-step sees it: with a value in every gap, and with the rows that each site's
// equation is fitted on.
class Record {
 public:
  // Unless `every_row`, a site's equation leaves out the rows where the site is not observed.
  Record(const MatrixView& y, const Ranges& segments, Index local_lags, bool every_row);

  bool has_gaps() const { return filled_.size() > 0; }
  MatrixView values() const { return has_gaps() ? MatrixView(filled_) : y_; }
  // To write values into the gaps, which undoes cover(). It is empty if the segments have none.
  Matrix& filled() {
    products_.reset();
    return filled_;
  }
  Index local_lags() const { return local_lags_; }
  const Ranges& rows() const { return rows_; }  // those with a full local past
  double usable(Index site) const { return as_real(total_size(rows_) - total_size(gaps_[site])); }

  // What their `local` equations leave of some sites, with the `rows` end to end.
  Matrix residuals(const LagGraph& local, const Indices& sites, const Ranges& rows) const;

  // Sums the lagged products of each site with its neighbours in `cliques`, for SiteGrams.
  void cover(std::vector<Indices> cliques, const Workers& workers);
  bool is_covered() const { return products_.has_value(); }

 private:
  friend class SiteGrams;

  MatrixView y_;
  Matrix filled_;
  Index local_lags_;
  Ranges rows_;
  std::vector<Ranges> gaps_;
  std::optional<LaggedProducts> products_;
};

// Each site's regression on lags of the record, and on some other series at the same time.
class SiteGrams {
 public:
  SiteGrams(const Record& record, const MatrixView& others, const Workers& workers);

  // The Gram matrix of the site's lags 1, 2, ..., then each neighbour's, then the `chosen` other
  // series, and last the site itself.
  Matrix of(Index site, const Indices& neighbours, const Indices& chosen) const;

 private:
  const Record& record_;
  MatrixView others_;
  Matrix among_others_;
  Matrix with_others_;  // (site, lag) x other
};

}  // namespace msgm

#endif
