#ifndef MSGM_CORE_LINKS_INFLOW_REGRESSION_H
#define MSGM_CORE_LINKS_INFLOW_REGRESSION_H

#include "core/links/link.h"
#include "core/links/scan.h"
#include "core/links/shared_forcing.h"
#include "core/series/lagged_products.h"

namespace msgm {

// One receiver's innovations and patterns, regressed on humps: a sender's innovations around one
// delay. The other zones' present and slow past stand for shared forcing, unless links may act
// `within_step`, when only their slow past does. Each hump is tested as a Gaussian, and is given to
// the others as a free kernel on all the sender's series, so that what it carries leaves no trace
// to pass for another link.
class InflowRegression {
 public:
  InflowRegression(const NodeSeries& series, const Pyramid& pyramid, const Indices& twin,
                   Index receiver, Range lags, bool within_step);

  // Of the receiver, given the humps but the one `skipped`.
  Matrix residuals(Index skipped = -1) const;

  // The Gaussian near `shape` that best takes the sender to `residuals`, lag by lag.
  Peak sharpen(Index sender, const Shape& shape, const Matrix& residuals) const;
  // Sharpens the link's shape on `residuals(skipped)`, and writes its test into the link. The
  // score's variance is the greater of the textbook one and that from blocks of rows.
  void test(Link& link, const Matrix& residuals, Index skipped = -1) const;

  void add(const Link& link);
  void remove(Index hump);

 private:
  struct Hump {
    Matrix smoothed;  // the sender's series under a triangular kernel
    Indices places;   // among the regressors
  };

  Indices given(Index skipped) const;
  Regressors select_regressors(const Indices& places) const;
  // `sender` through the kernel of `shape`, less what the given humps explain of that.
  Vector arriving(const VectorView& sender, const Shape& shape, Index skipped) const;
  // Lag x column: the standard scores of the residuals' correlations with the sender's innovations.
  Matrix lagged_scores(Index sender, Range lags, const MatrixView& residuals) const;
  // Whether the link's hump is clear of lag 0, or has a dip before it. `z` weighs the receiver's
  // series.
  bool is_delayed(const Link& link, const Vector& z) const;
  // Whether the `response` keeps its gain on the sender's own_part(), beyond chance and
  // forcing_background(). `whole` is all that arrives from the sender.
  bool carries_own_part(const Link& link, const Vector& whole, const Vector& response,
                        double observed, Index skipped) const;

  const NodeSeries& series_;
  const Pyramid& pyramid_;
  const Indices& twin_;
  Index receiver_;
  Range lags_;
  Vector mask_;
  Vector others_;          // the sum of the other zones' innovations
  Indices forcing_;        // the places of the regressors that stand for shared forcing
  Regressors regressors_;  // the receiver's series, those for forcing, and then the humps'
  Matrix gram_;
  std::vector<Hump> humps_;
};

}  // namespace msgm

#endif
