#include "core/em/neighbours.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"

namespace msgm {

NeighbourRegression::NeighbourRegression(const Matrix& gram, Index lags, double tolerance)
    : lags_(lags),
      tolerance_(tolerance),
      score_(gram.col(gram.cols() - 1).head(gram.rows() - 1)),
      among_(gram.topLeftCorner(score_.size(), score_.size())) {
  // A neighbour that repeats the site's own series has nothing left; keep it from dividing by 0.
  among_.diagonal().array() += 1e-7 * std::abs(gram(score_.size(), score_.size())) + 1e-9;
  const Vector stretch = Vector::LinSpaced(lags, 1, as_real(lags));
  for (Index first = 0; first < score_.size(); first += lags) {
    groups_.push_back(KernelProx::standardised(among_.block(first, first, lags, lags), stretch));
    const Vector turned =
        groups_.back().basis().transpose().lazyProduct(score_.segment(first, lags));
    pulls_.push_back(std::sqrt(turned.cwiseAbs2().cwiseQuotient(stretch).sum()));
  }
}

GroupSolver::Solution NeighbourRegression::solve(double threshold, const Vector& start,
                                                 double variance) const {
  if (start.isZero(0) &&
      std::none_of(pulls_.begin(), pulls_.end(), [&](double pull) { return pull > threshold; }))
    return {start, 0};
  return GroupSolver(among_, groups_)
      .solve(score_, Vector::Constant(count(groups_), threshold), start, tolerance_ * variance);
}

Vector NeighbourRegression::select(double threshold, double variance) const {
  Vector contrast = Vector::Ones(score_.size() + 1);
  contrast.head(score_.size()) =
      -solve(threshold * std::sqrt(variance), Vector::Zero(score_.size()), variance).coefficients;
  return contrast;
}

double NeighbourRegression::automatic_threshold(double variance) const {
  const double sure = tuning::kSureNeighbour * std::sqrt(variance);
  const auto unsure =
      std::count_if(pulls_.begin(), pulls_.end(), [&](double pull) { return pull < sure; });
  // The root mean square pull of a group that explains nothing.
  const double chance = std::sqrt(Vector::LinSpaced(lags_, 1, as_real(lags_)).cwiseInverse().sum());
  return chance + (tuning::kSureNeighbour - chance) *
                      std::pow(as_real(unsure) / as_real(std::max<Index>(count(pulls_), 1)), 2);
}

}  // namespace msgm
