#include "core/links/shape_search.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

namespace {

constexpr double kLeastWidth = 0.35;

// The patterns can multiply the signal's evidence for a link by this much, but never replace it.
constexpr double kMostSupport = 60;

// The chance that a chi-squared process passes `level` somewhere along a path of this length.
double crossing_chance(double level, Index freedom, double length) {
  if (freedom == 0) return 0;
  const double half = as_real(freedom) / 2;
  double tail = freedom % 2 == 1 ? std::erfc(std::sqrt(level / 2)) : 0;
  const auto density = [&](double power, double argument) {
    return std::exp(power * std::log(level / 2) - level / 2) / std::tgamma(argument);
  };
  for (Index left = freedom - 2; left >= 0; left -= 2)
    tail += density(as_real(left) / 2, as_real(left) / 2 + 1);
  return tail + length / std::sqrt(M_PI) * density(half - 0.5, half);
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

Conditioned::Conditioned(const ZoneMoments& moments, const Indices& targets,
                         const std::vector<Basis>& bases)
    : moments_(moments) {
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

  Indices places;
  for (const Index target : targets) places.push_back(moments.place(target, 0));
  Matrix with_targets = select_columns(moments.gram, places);
  const Vector totals = select(with_targets, places).diagonal();
  add_outer(explained_, -select(explained_, places), with_targets);
  Matrix residual = select(with_targets, places);
  residual.diagonal().array() += 1e-10 * totals.array() + 1e-100;
  squares_ = residual(0, 0);
  scores_ = outer(with_targets, invert_lower(cholesky(residual)));
}

Matrix Conditioned::gram(Index node, Range lags) const {
  const Index first = moments_.place(node, lags.begin);
  const auto part = explained_.middleRows(first, lags.size());
  Matrix left = moments_.gram.block(first, first, lags.size(), lags.size());
  left.diagonal() *= 1 + 1e-9;
  add_outer(part, -part, left);
  return left;
}

Matrix Conditioned::scores(Index node, Range lags) const {
  return scores_.middleRows(moments_.place(node, lags.begin), lags.size());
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

ShapeFit ShapeSearch::fit_of(const Shape& shape, const VectorView& slopes, double curvature) const {
  if (!(curvature > 0)) return {shape};
  const double signal = either_sign_ || slopes[0] > 0 ? slopes[0] * slopes[0] : 0;
  const double patterns =
      std::min(slopes.tail(slopes.size() - 1).squaredNorm(), kMostSupport * signal);
  return {shape, slopes[0] / std::sqrt(curvature),
          std::min((signal + patterns) / curvature, 1 - 1e-9), curvature};
}

ShapeFit ShapeSearch::best(const Matrix& gram, const Matrix& scores) const {
  const Matrix slopes = cross(scores, functions_);
  const Vector curvatures = product(gram, functions_).cwiseProduct(functions_).colwise().sum();
  ShapeFit found;
  for (Index s = 0; s < count(shapes_); ++s) {
    const ShapeFit fit = fit_of(shapes_[s], slopes.col(s), curvatures[s]);
    if (s == 0 || fit.share > found.share) found = fit;
  }
  return found;
}

ShapeFit ShapeSearch::refine(const Matrix& gram, const Matrix& scores, ShapeFit fit) const {
  double step = 0.4;
  for (int round = 0; round < 20 && step > 0.04; ++round) {
    const auto [centre, width] = fit.shape;
    bool moved = false;
    for (Shape shape : {Shape{centre - step * width, width}, Shape{centre + step * width, width},
                        Shape{centre, width / (1 + step)}, Shape{centre, width * (1 + step)}}) {
      shape.centre = std::clamp(shape.centre, as_real(lags_.begin), as_real(lags_.end - 1));
      shape.width = std::clamp(shape.width, kLeastWidth, 1 + 1.5 * std::sqrt(shape.centre));
      const Vector function = shape.over(lags_);
      const ShapeFit trial = fit_of(shape, cross(scores, function).col(0),
                                    product(gram, function).col(0).dot(function));
      if (trial.share <= fit.share) continue;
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

double ShapeSearch::p_value(double statistic, Index targets, double tree_length) const {
  if (!(statistic > as_real(targets))) return 1;
  const double all = crossing_chance(statistic, targets, tree_length);
  // A signal that must rise counts half of the time.
  return std::min(
      either_sign_ ? all : (all + crossing_chance(statistic, targets - 1, tree_length)) / 2, 1.0);
}

}  // namespace msgm
