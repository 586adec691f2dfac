#ifndef MSGM_CORE_EM_RECORD_H
#define MSGM_CORE_EM_RECORD_H

#include "core/model/model.h"
#include "core/series/lagged_products.h"

namespace msgm {

// The standardised data as the fitting loop sees it. Gaps hold the model's current guess, so that
// they can serve as regressors; a site's own equation is fitted on the rows that need no guess of
// its own values.
class Record {
 public:
  Record(const MatrixView& y, Ranges segments, Index local_lags);

  // Decides which rows each site's equation uses.
  void set_local_lags(Index local_lags);
  // Improves the guesses: each site's gaps get the values that best fit its own equation.
  void fill(const Model& model, const MatrixView& zones, const Workers& workers);

  MatrixView values() const { return filled_.size() > 0 ? MatrixView(filled_) : raw_; }
  const MatrixView& raw() const { return raw_; }
  bool has_gaps() const { return filled_.size() > 0; }
  const Ranges& segments() const { return segments_; }
  const Ranges& rows() const { return rows_; }  // those with a full local past
  Index gaps(Index site) const { return count(gaps_[site]); }
  const Ranges& excluded(Index site) const { return excluded_[site]; }
  Index usable(Index site) const { return total_size(rows_) - total_size(excluded_[site]); }

  // The Gram matrix of `regressors` over the rows that the site's equation uses.
  Matrix gram(Index site, const Regressors& regressors) const;
  // How many of the rows that the site's equation uses lie on a gap of each of `others`.
  Vector guessed_rows(Index site, const Indices& others) const;
  // 1 on the rows that the site's equation uses, 0 elsewhere.
  Vector usable_mask(Index site) const;

 private:
  Ranges rows_touched(Index site, Index reach) const;
  void fill_openings(Index site);
  Vector corrections(Index site, const Vector& polynomial, const Vector& residual) const;

  MatrixView raw_;
  Matrix filled_;
  Ranges segments_;
  Ranges rows_;
  Index local_lags_ = 0;
  std::vector<Indices> gaps_;  // within rows()
  std::vector<Ranges> excluded_;
  // A site observed too rarely to have complete rows is fitted on all its observed rows. Its gaps
  // must then be filled from the past alone, or the guesses would confirm themselves.
  std::vector<char> sparse_;
};

// The sites of each zone.
std::vector<Indices> members_of(const Indices& labels, Index zones);

// y - local(y) - loadings x for one site, with `rows` packed end to end.
Vector packed_residual(const Model& model, Index site, const MatrixView& y, const MatrixView& zones,
                       const Ranges& rows);
// The same in its place among all rows, with 0 elsewhere.
Vector site_residual(const Model& model, Index site, const MatrixView& y, const MatrixView& zones,
                     const Ranges& rows);

Vector pack(const VectorView& series, const Ranges& rows);
// `rows`, or if there are more than `most`, evenly spread stretches of them: enough to settle a
// few weights.
Ranges spread_sample(const Ranges& rows, Index most);

}  // namespace msgm

#endif
