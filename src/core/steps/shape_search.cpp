#include "core/steps/shape_search.h"

#include <algorithm>
#include <cmath>

#include "core/linalg/dense.h"
#include "core/tune.h"

namespace msgm {

namespace {

constexpr double kLeastWidth = 0.35;

ShapeFit shape_fit(const Shape& shape, double slope, double curvature) {
  return {shape, curvature > 0 ? slope * std::abs(slope) / curvature : 0, curvature};
}

}  // namespace

Basis flexible_basis(Index node, Range lags, const Shape& shape) {
  const Shape wide{shape.centre, std::max(shape.width, 0.8)};
  Basis basis{node, shape.support(lags), {}};
  basis.functions.resize(basis.lags.size(), 4);
  basis.functions.col(0) = wide.over(basis.lags);
  const Vector offsets =
      (Vector::LinSpaced(basis.lags.size(), as_real(basis.lags.begin), as_real(basis.lags.end - 1))
           .array() -
       wide.centre) /
      wide.width;
  for (Index j = 1; j < 4; ++j)
    basis.functions.col(j) = basis.functions.col(j - 1).cwiseProduct(offsets);
  return basis;
}

Conditioned::Conditioned(const ZoneMoments& moments, Index target, const std::vector<Basis>& bases)
    : moments_(moments), response_(moments.place(target, 0)) {
  Index size = 0;
  for (const Basis& basis : bases) size += basis.functions.cols();
  Matrix with_bases = Matrix::Zero(moments.gram.rows(), size);
  Matrix among = Matrix::Zero(size, size);
  for (int pass = 0; pass < 2; ++pass) {
    Index column = 0;
    for (const auto& [node, lags, functions] : bases) {
      const Index first = moments.place(node, lags.begin);
      if (pass == 0) {
        add_product(moments.gram.middleCols(first, lags.size()), functions,
                    with_bases.middleCols(column, functions.cols()));
      } else {
        add_cross(functions, with_bases.middleRows(first, lags.size()),
                  among.middleRows(column, functions.cols()));
      }
      column += functions.cols();
    }
  }
  const auto [factor, pivots] = pivoted_cholesky(among, 1e3 * among.diagonal());
  explained_ = outer(select_columns(with_bases, pivots), invert_lower(select(factor, pivots)));
}

Matrix Conditioned::gram(Index node, Range lags) const {
  const Index first = moments_.place(node, lags.begin);
  const auto part = explained_.middleRows(first, lags.size());
  Matrix left = moments_.gram.block(first, first, lags.size(), lags.size());
  left.diagonal() *= 1 + 1e-9;
  add_outer(part, -part, left);
  return left;
}

Vector Conditioned::score(Index node, Range lags) const {
  const Index first = moments_.place(node, lags.begin);
  return moments_.gram.col(response_).segment(first, lags.size()) -
         outer(explained_.middleRows(first, lags.size()), explained_.middleRows(response_, 1));
}

double Conditioned::squares() const {
  const double total = moments_.gram(response_, response_);
  return std::max(total - explained_.row(response_).squaredNorm(), 1e-12 * total + 1e-300);
}

// Diffusion widens a kernel with the square root of its delay.
ShapeSearch::ShapeSearch(Range lags, bool either_sign) : lags_(lags), either_sign_(either_sign) {
  for (const double diffusion : {0.35, 0.7, 1.3}) {
    for (double centre = as_real(lags.begin); centre <= as_real(lags.end - 1);) {
      shapes_.push_back({centre, std::max(diffusion * std::sqrt(centre), kLeastWidth)});
      centre += std::max(0.8 * shapes_.back().width, 0.5);
    }
  }
  functions_.resize(lags.size(), count(shapes_));
  for (Index s = 0; s < count(shapes_); ++s) functions_.col(s) = shapes_[s].over(lags);
}

bool ShapeSearch::beats(const ShapeFit& fit, const ShapeFit& other) const {
  return either_sign_ ? std::abs(fit.gain) > std::abs(other.gain) : fit.gain > other.gain;
}

ShapeFit ShapeSearch::best(const Matrix& gram, const Vector& score) const {
  const Vector slopes = cross(functions_, score);
  const Vector curvatures = product(gram, functions_).cwiseProduct(functions_).colwise().sum();
  ShapeFit found;
  for (Index s = 0; s < count(shapes_); ++s) {
    const ShapeFit fit = shape_fit(shapes_[s], slopes[s], curvatures[s]);
    if (s == 0 || beats(fit, found)) found = fit;
  }
  return found;
}

ShapeFit ShapeSearch::refine(const Matrix& gram, const Vector& score, ShapeFit fit) const {
  double step = 0.4;
  for (int round = 0; round < 20 && step > 0.04; ++round) {
    const auto [centre, width] = fit.shape;
    bool moved = false;
    for (Shape shape : {Shape{centre - step * width, width}, Shape{centre + step * width, width},
                        Shape{centre, width / (1 + step)}, Shape{centre, width * (1 + step)}}) {
      shape.centre = std::clamp(shape.centre, as_real(lags_.begin), as_real(lags_.end - 1));
      shape.width = std::clamp(shape.width, kLeastWidth, 1 + 1.5 * std::sqrt(shape.centre));
      const Vector function = shape.over(lags_);
      const ShapeFit trial =
          shape_fit(shape, function.dot(score), product(gram, function).col(0).dot(function));
      if (!beats(trial, fit)) continue;
      fit = trial;
      moved = true;
    }
    if (!moved) step /= 2;
  }
  return fit;
}

double ShapeSearch::tree_length(const Matrix& gram) const {
  const Matrix among = cross(functions_, product(gram, functions_));
  const Vector scale = among.diagonal().cwiseMax(1e-300).cwiseSqrt().cwiseInverse();
  constexpr double kJoined = -2;
  Vector nearest = Vector::Constant(among.rows(), -1);
  double length = 0;
  for (Index joined = 1, last = 0; joined < among.rows(); ++joined) {
    nearest[last] = kJoined;
    for (Index s = 0; s < among.rows(); ++s) {
      if (nearest[s] != kJoined) {
        nearest[s] = std::max(nearest[s], among(s, last) * scale[s] * scale[last]);
      }
    }
    length += std::acos(std::min(nearest.maxCoeff(&last), 1.0));
  }
  return length;
}

double ShapeSearch::p_value(double z, double tree_length) const {
  if (either_sign_) z = std::abs(z);
  if (z <= 0) return 1;
  const double tail = std::erfc(z / M_SQRT2) / 2 + tree_length / (2 * M_PI) * std::exp(-z * z / 2);
  return std::min(either_sign_ ? 2 * tail : tail, 1.0);
}

}  // namespace msgm
