#ifndef MSGM_CORE_STEPS_SHAPE_SEARCH_H
#define MSGM_CORE_STEPS_SHAPE_SEARCH_H

#include "core/steps/zone_moments.h"

namespace msgm {

// Regressors made of one node's lags: a column of `functions` each.
struct Basis {
  Index node = 0;
  Range lags;
  Matrix functions;
};

// A Gaussian and its first derivatives, which can follow a skewed kernel.
Basis flexible_basis(Index node, Range lags, const Shape& shape);

// A latent node's regression on some bases, ready to ask what another node would add.
class Conditioned {
 public:
  Conditioned(const ZoneMoments& moments, Index target, const std::vector<Basis>& bases);

  Matrix gram(Index node, Range lags) const;
  Vector score(Index node, Range lags) const;
  double squares() const;  // residual
  Index size() const { return explained_.cols(); }

 private:
  const ZoneMoments& moments_;
  Index response_;
  Matrix explained_;  // the products of every lagged node with the orthonormalised bases
};

struct ShapeFit {
  Shape shape;
  double gain = 0;       // in squares; negative if the kernel would be
  double curvature = 0;  // the sum of squares of the shape's regressor
};

// Searches the Gaussian shapes over a range of lags for the one that explains most.
class ShapeSearch {
 public:
  ShapeSearch(Range lags, bool either_sign);

  Range lags() const { return lags_; }
  ShapeFit best(const Matrix& gram, const Vector& score) const;
  ShapeFit refine(const Matrix& gram, const Vector& score, ShapeFit fit) const;

  // The summed angles along the shortest tree that joins the shapes' regressors.
  double tree_length(const Matrix& gram) const;
  // The Hunter-Worsley bound on the chance that the best shape of an unlinked pair reaches `z`.
  double p_value(double z, double tree_length) const;

 private:
  bool beats(const ShapeFit& fit, const ShapeFit& other) const;

  Range lags_;
  bool either_sign_;
  std::vector<Shape> shapes_;
  Matrix functions_;
};

}  // namespace msgm

#endif
