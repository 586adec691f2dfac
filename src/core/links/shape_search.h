#ifndef MSGM_CORE_LINKS_SHAPE_SEARCH_H
#define MSGM_CORE_LINKS_SHAPE_SEARCH_H

#include "core/em/zone_moments.h"

namespace msgm {

// Regressors made of one node's lags: a column of `functions` each.
struct Basis {
  Index node = 0;
  Range lags;
  Matrix functions;
};

// A Gaussian and its first derivatives, which can follow a skewed kernel.
Basis flexible_basis(Index node, Range lags, const Shape& shape);

// The regression of some nodes on some bases, ready to ask what another node would add.
class Conditioned {
 public:
  Conditioned(const ZoneMoments& moments, const Indices& targets, const std::vector<Basis>& bases);

  Matrix gram(Index node, Range lags) const;
  // The lags' products with the targets' residuals, made orthonormal in turn: lag x target.
  Matrix scores(Index node, Range lags) const;
  double squares() const { return squares_; }  // of the first target's residual
  Index size() const { return explained_.cols(); }

 private:
  const ZoneMoments& moments_;
  Matrix explained_;  // the products of every lagged node with the orthonormalised bases
  Matrix scores_;
  double squares_ = 0;
};

// The first target is a zone's signal, and the others its patterns.
struct ShapeFit {
  Shape shape;
  double correlation = 0;  // partial, with the signal
  double share = 0;        // of all targets' residuals together: what is tested
  double curvature = 0;    // the sum of squares of the shape's regressor
};

// Searches the Gaussian shapes over a range of lags for the one that explains most.
class ShapeSearch {
 public:
  ShapeSearch(Range lags, bool either_sign);

  Range lags() const { return lags_; }
  ShapeFit best(const Matrix& gram, const Matrix& scores) const;
  ShapeFit refine(const Matrix& gram, const Matrix& scores, ShapeFit fit) const;

  // The summed angles along the shortest tree that joins the shapes' regressors.
  double tree_length(const Matrix& gram) const;
  // The Hunter-Worsley bound on the chance that the best shape of an unlinked pair reaches a
  // likelihood ratio `statistic` over so many `targets`.
  double p_value(double statistic, Index targets, double tree_length) const;

 private:
  ShapeFit fit_of(const Shape& shape, const VectorView& slopes, double curvature) const;

  Range lags_;
  bool either_sign_;
  std::vector<Shape> shapes_;
  Matrix functions_;
};

}  // namespace msgm

#endif
