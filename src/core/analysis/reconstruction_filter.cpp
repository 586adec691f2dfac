#include "core/analysis/reconstruction_filter.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "core/base/dense.h"
#include "core/inference/paths.h"

namespace msgm {

namespace {

constexpr Index kMostTaps = 9;
constexpr Index kMostUnknowns = 600;

// Sums R[t] R[t + h]' for each h below `lags`, where R[t] has a row for a pulse in each zone.
class Autocovariance {
 public:
  Autocovariance(Index zones, Index lags) : sums_(lags, Matrix::Zero(zones, zones)) {}

  void restart() { recent_.clear(); }
  void add(Matrix response) {
    if (recent_.size() == sums_.size()) recent_.pop_back();
    recent_.push_front(std::move(response));
    for (Index h = 0; h < count(recent_); ++h) add_outer(recent_[h], recent_[0], sums_[h]);
  }
  Vector variances() const { return sums_[0].diagonal(); }

  Matrix toeplitz() const {
    const Index zones = sums_[0].rows();
    Matrix matrix(zones * count(sums_), zones * count(sums_));
    for (Index a = 0; a < count(sums_); ++a) {
      for (Index b = 0; b <= a; ++b) {
        matrix.block(a * zones, b * zones, zones, zones) = sums_[a - b];
        matrix.block(b * zones, a * zones, zones, zones) = sums_[a - b].transpose();
      }
    }
    return matrix;
  }

 private:
  std::vector<Matrix> sums_;
  std::deque<Matrix> recent_;
};

void add_innovations(const Model& model, const Matrix& precision, Autocovariance& sums) {
  const Matrix root = cholesky(precision);
  for (Index lag = 0; lag <= longest_lag(model.global); ++lag) {
    Matrix response = lag == 0 ? root : Matrix::Zero(root.rows(), root.cols());
    for (Index to = 0; to < model.zones(); ++to) {
      for (const Term& term : model.global[to]) {
        if (term.lag == lag) response.row(term.from) -= term.weight * root.row(to);
      }
    }
    sums.add(std::move(response));
  }
}

// The responses are tapered, as a record cannot show modes slower than its own length.
void add_sites(Model model, const Vector& observed, Index rows, Autocovariance& sums,
               const Workers& workers) {
  model.global.assign(model.zones(), {});
  const System system(model);
  Paths paths(system, model.zones());
  paths.advance(Matrix::Identity(model.zones(), model.zones()), Matrix());
  const double negligible = 1e-3 * paths.sites().squaredNorm();
  for (Index t = 0, quiet = 0; t < 5 * rows && quiet <= model.local_lags; ++t) {
    const double taper = std::exp(-2 * as_real(t) / as_real(rows));
    Matrix response = paths.sites() * (taper * observed.cwiseSqrt()).asDiagonal();
    quiet = response.squaredNorm() > negligible ? 0 : quiet + 1;
    sums.add(std::move(response));
    paths.advance(Matrix(), Matrix());
    workers.poll();
  }
}

}  // namespace

ReconstructionFilter::ReconstructionFilter(const Model& model, const Matrix& precision,
                                           const Vector& observed, Index rows,
                                           const Workers& workers) {
  const Index zones = model.zones();
  if (zones == 0) return;
  const Index taps = std::clamp<Index>(kMostUnknowns / zones, 2, kMostTaps);
  Autocovariance sums(zones, taps);
  add_innovations(model, precision, sums);
  prior_curvature_ = sums.variances();
  sums.restart();
  add_sites(model, observed, rows, sums, workers);
  const Matrix first = solve(sums.toeplitz(), Matrix::Identity(taps * zones, zones));
  const Matrix filter = outer(first, invert_lower(cholesky(first.topRows(zones))));
  for (Index j = 0; j < taps; ++j) taps_.emplace_back(filter.middleRows(j * zones, zones));
}

Matrix ReconstructionFilter::apply(const MatrixView& signals) const {
  const Index rows = signals.rows();
  const Index taps = std::min(count(taps_), rows);
  Matrix white = Matrix::Zero(rows, signals.cols());
  Matrix result = white;
  for (Index j = 0; j < taps; ++j) {
    add_product(signals.bottomRows(rows - j), taps_[j], white.topRows(rows - j));
  }
  for (Index j = 0; j < taps; ++j) {
    add_outer(white.topRows(rows - j), taps_[j], result.bottomRows(rows - j));
  }
  return result;
}

}  // namespace msgm
