#ifndef MSGM_CORE_LINKS_INFLOW_REGRESSION_H
#define MSGM_CORE_LINKS_INFLOW_REGRESSION_H

#include <deque>

#include "core/links/link.h"
#include "core/links/node_series.h"
#include "core/series/lagged_products.h"

namespace msgm {

// One receiver's innovations and patterns, regressed on humps: a sender's innovations around one
// delay. The other zones' present and slow past stand for shared forcing, unless `lags` start at 0,
// when only their slow past does. Each hump is tested as a Gaussian, and is given to the others as
// a free kernel on all the sender's series, so that what it carries leaves no trace to pass for
// another link.
class InflowRegression {
 public:
  static constexpr Index kForcing = -2;  // stands for a sender

  InflowRegression(const NodeSeries& series, Index receiver, Range lags);

  // Of the receiver, given every sender but the one `skipped`.
  Matrix residuals(Index skipped = -1) const;

  // The Gaussian near `shape` that best takes the sender to `residuals`, lag by lag.
  Peak sharpen(Index sender, const Shape& shape, const Matrix& residuals) const;
  // Sharpens the link's shape on `residuals(link.from)`, and writes its test into the link. Unless
  // it is `imposed`, it must also show on the sender's own_part(), beyond chance and
  // forcing_background().
  void test(Link& link, const Matrix& residuals, bool imposed) const;

  void add(const Link& link);
  void remove(const Link& link) {
    std::replace(senders_.begin(), senders_.end(), link.from, receiver_);
  }

 private:
  void extend(const Regressors& fresh, Index sender);
  // What the senders but one leave of `values`, which have these `products` with the regressors.
  Matrix left_of(Matrix values, const MatrixView& products, Index skipped) const;
  // `sender` through the link's Gaussian, less what the other senders explain of that.
  Vector arriving(const VectorView& sender, const Link& link) const;
  // Lag x column: the standard scores of the residuals' correlations with the sender's innovations.
  Matrix lagged_scores(Index sender, Range lags, const MatrixView& residuals) const;
  // Whether the link's hump is clear of lag 0, or has a dip before it. `z` weighs the receiver's
  // series.
  bool is_delayed(const Link& link, const Vector& z) const;

  const NodeSeries& series_;
  Index receiver_;
  Range lags_;
  const Vector& mask_;
  std::deque<Matrix> stored_;  // the series that only the regressors refer to
  Regressors regressors_;
  Indices senders_;  // of each regressor; the receiver's own are never given
  Matrix gram_;
};

}  // namespace msgm

#endif
