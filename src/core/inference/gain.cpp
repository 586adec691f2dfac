#include "core/inference/gain.h"

#include <algorithm>
#include <utility>

namespace msgm {

namespace {

constexpr Index kColumnsPerTask = 64;
constexpr Index kStrip = 24;

// values * sums', with a column for each sum.
Matrix sum_columns(const MatrixView& values, const LagGraph& sums) {
  Matrix result = Matrix::Zero(values.rows(), count(sums));
  for (Index i = 0; i < count(sums); ++i) {
    add_terms(sums[i], values, {0, values.rows()}, 1, result.col(i).data());
  }
  return result;
}

// Calls `copy(place, packed)` for each range of places, with where it lies once they are packed.
template <typename Copy>
void for_each_packed(const Ranges& ranges, Copy copy) {
  Index packed = 0;
  for (const Range& range : ranges) {
    copy(range, packed);
    packed += range.size();
  }
}

void pack_rows(const Ranges& kept, const MatrixView& from, MatrixSpan to) {
  for (Index j = 0; j < from.cols(); ++j) pack(from.col(j).data(), kept, to.col(j).data());
}

void unpack_rows(const Ranges& kept, const MatrixView& from, MatrixSpan to) {
  for (Index j = 0; j < from.cols(); ++j) unpack(from.col(j).data(), kept, to.col(j).data());
}

// symmetric -= factor factor', computed below the diagonal and mirrored, a strip at a time.
void subtract_square(const Matrix& factor, Matrix& symmetric, const Workers& workers) {
  const Index size = factor.rows();
  const Matrix negated = -factor;
  workers.for_blocks(size, std::max(kColumnsPerTask, 1'000'000 / (size + 1)), [&](Range part) {
    for (Index first = part.begin; first < part.end; first += kStrip) {
      const Index width = std::min(kStrip, part.end - first);
      const Index below = size - first - width;
      auto strip = symmetric.block(first, first, width + below, width);
      add_outer(factor.bottomRows(width + below), negated.middleRows(first, width), strip);
      symmetric.block(first, first + width, width, below) = strip.bottomRows(below).transpose();
    }
  });
}

}  // namespace

Gain::Gain(std::shared_ptr<const Measurement> row, Matrix& covariance, const Workers& workers)
    : measurement(std::move(row)) {
  const Measurement& m = *measurement;
  const Index size = count(m.next);
  const Index old = size - m.fresh();
  const Matrix with_channels = sum_columns(covariance, m.channels);
  const Matrix among_channels = sum_columns(with_channels.transpose(), m.channels);
  Matrix variance = cross(m.observe, product(among_channels, m.observe));
  variance.diagonal().array() += 1;
  const Matrix root = cholesky(variance);
  log_determinant = m.log_determinant + log_determinant_of(root);
  whiten = Operator(invert_lower(root).transpose());
  observe = Operator(product(m.observe, whiten.matrix()));

  Matrix moved(size, count(m.channels));  // the next state's covariance with the channels
  pack_rows(m.kept, with_channels, moved);
  moved.bottomRows(m.fresh()) = product(m.slope.matrix(), among_channels);
  update = Operator(product(moved, observe.matrix()));
  Matrix next(size, size);
  next.rightCols(m.fresh()) = outer(moved, m.slope.matrix());
  add_outer(m.factor.matrix(), m.factor.matrix(), next.bottomRightCorner(m.fresh(), m.fresh()));
  for_each_packed(m.kept, [&](Range places, Index packed) {
    pack_rows(m.kept, covariance.middleCols(places.begin, places.size()),
              next.middleCols(packed, places.size()));
  });
  next.bottomLeftCorner(m.fresh(), old) = next.topRightCorner(old, m.fresh()).transpose();
  // Rounding would otherwise build up in the part that is not symmetric.
  auto among_fresh = next.bottomRightCorner(m.fresh(), m.fresh());
  among_fresh = Matrix(among_fresh + among_fresh.transpose()) / 2;
  subtract_square(update.matrix(), next, workers);
  spread = Operator(next.rightCols(m.fresh()));
  covariance = std::move(next);
}

Index Gain::doubles() const {
  return whiten.matrix().size() + observe.matrix().size() + update.matrix().size() +
         spread.matrix().size() + 3 * measurement->reduce.matrix().size();
}

// The step is  L = keep + M channels  with  M = (0, slope) - update observe'. The result is
// L' adjoint L + channels' observe observe' channels.
Matrix Gain::step_back(const Matrix& adjoint) const {
  const Measurement& m = *measurement;
  const Index size = m.places;
  const Matrix negated = -observe.matrix();
  Matrix pulled = product(adjoint.rightCols(m.fresh()), m.slope.matrix());  // adjoint M
  add_outer(product(adjoint, update.matrix()), negated, pulled);
  Matrix among = outer(negated, negated);
  add_cross(m.slope.matrix(), pulled.bottomRows(m.fresh()), among);
  add_product(negated, cross(update.matrix(), pulled), among);

  const LagGraph readers = transposed(m.channels, size);
  Matrix half = Matrix::Zero(size, count(m.channels));
  unpack_rows(m.kept, pulled, half);
  half += sum_columns(among, readers).transpose() / 2;
  const Matrix added = sum_columns(half, readers);
  Matrix result = Matrix::Zero(size, size);
  for_each_packed(m.kept, [&](Range places, Index packed) {
    unpack_rows(m.kept, adjoint.middleCols(packed, places.size()),
                result.middleCols(places.begin, places.size()));
  });
  result += added + added.transpose();
  return result;
}

}  // namespace msgm
