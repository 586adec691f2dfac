#include "core/series/correlations.h"

#include "core/base/dense.h"

namespace msgm {

Correlations::Correlations(const MatrixView& a, const MatrixView& b, const Workers& workers)
    : value(Matrix::Zero(a.cols(), b.cols())),
      norms(outer(a.colwise().norm().transpose(), b.colwise().norm().transpose())),
      rows(Matrix::Constant(a.cols(), b.cols(), as_real(a.rows()))) {
  constexpr Index kSeriesPerTask = 32;
  const bool symmetric = a.data() == b.data() && a.cols() == b.cols();
  const bool gaps = norms.hasNaN();
  const Matrix known = gaps ? zeroed(b) : Matrix();
  const Matrix seen = gaps ? presence(b) : Matrix();
  const Matrix squares = known.cwiseAbs2();
  workers.for_blocks(a.cols(), kSeriesPerTask, [&](Range part) {
    const Index size = symmetric ? part.end : b.cols();
    const auto block = [&](Matrix& whole) { return whole.block(part.begin, 0, part.size(), size); };
    const MatrixView own = a.middleCols(part.begin, part.size());
    if (!gaps) return add_cross(own, b.leftCols(size), block(value));
    const Matrix own_known = zeroed(own);
    const Matrix own_seen = presence(own);
    block(value) = cross(own_known, known.leftCols(size));
    block(rows) = cross(own_seen, seen.leftCols(size));
    block(norms) = (cross(own_known.cwiseAbs2(), seen.leftCols(size)).array() *
                    cross(own_seen, squares.leftCols(size)).array())
                       .sqrt();
  });
  for (Matrix* whole : {&value, &norms, &rows}) {
    if (symmetric) *whole = Matrix(whole->selfadjointView<Eigen::Lower>());
  }
  norms.array() += 1e-100;
  value.array() /= norms.array();
}

}  // namespace msgm
