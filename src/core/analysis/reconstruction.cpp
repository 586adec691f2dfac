#include "core/analysis/reconstruction.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "core/analysis/reconstruction_filter.h"
#include "core/analysis/site_sweep.h"
#include "core/base/dense.h"
#include "core/inference/route.h"

namespace msgm {

namespace {

// What decides a reconstruction.
struct Unknowns {
  Matrix zones;  // row x zone, from as far before the record as the global lags reach
  Matrix start;  // site x opening row

  double dot(const Unknowns& other) const {
    return zones.cwiseProduct(other.zones).sum() + start.cwiseProduct(other.start).sum();
  }
  void add(double factor, const Unknowns& other) {
    zones += factor * other.zones;
    start += factor * other.start;
  }
};

// The linear maps of the problem. A path is site x row.
class Operators {
 public:
  Operators(const Model& model, const MatrixView& y, const Workers& workers)
      : model_(model),
        rows_(y.rows()),
        lead_(longest_lag(model.global)),
        opening_(std::min(model.local_lags, rows_)),
        variance_(model.site_noise.mean()),
        precision_(variance_ *
                   solve(model.zone_noise, Matrix::Identity(model.zones(), model.zones()))),
        counted_(presence(y).transpose()),
        receivers_(transposed(model.global, model.zones())),
        sweep_(model, workers),
        filter_(model, precision_, counted_.rowwise().mean(), rows_, workers) {
    counted_.leftCols(opening_).setOnes();
    start_curvature_ = probe_start();
  }

  Unknowns zero() const {
    return {Matrix::Zero(lead_ + rows_, model_.zones()), Matrix::Zero(model_.sites(), opening_)};
  }

  // Writes the path that obeys the constraint.
  void respond(const Unknowns& unknowns, Matrix& path) const {
    path.setZero(model_.sites(), rows_);
    path.leftCols(opening_) = unknowns.start;
    add_outer(model_.loadings, unknowns.zones.bottomRows(tied()), path.rightCols(tied()));
    sweep_.forward(path);
  }

  Matrix innovations(const Unknowns& unknowns) const {
    Matrix result = unknowns.zones.bottomRows(rows_);
    for (Index k = 0; k < model_.zones(); ++k) {
      add_terms(model_.global[k], unknowns.zones, {lead_, lead_ + rows_}, -1, result.col(k).data());
    }
    return result;
  }

  // The transpose of both maps, weighted. Turns `misfit` into the multipliers.
  Unknowns pull_back(Matrix& misfit, const MatrixView& innovations) const {
    misfit.array() *= counted_.array();
    sweep_.backward(misfit);
    Matrix weighted = Matrix::Zero(rows_ + 2 * lead_, model_.zones());
    add_product(innovations, precision_, weighted.middleRows(lead_, rows_));
    Unknowns result{weighted.topRows(lead_ + rows_), misfit.leftCols(opening_)};
    for (Index k = 0; k < model_.zones(); ++k) {
      add_terms(receivers_[k], weighted, {0, lead_ + rows_}, -1, result.zones.col(k).data());
    }
    add_cross(misfit.rightCols(tied()), model_.loadings, result.zones.bottomRows(tied()));
    return result;
  }

  Unknowns curvature(const Unknowns& direction, Matrix& scratch) const {
    respond(direction, scratch);
    Unknowns result = pull_back(scratch, innovations(direction));
    result.zones.topRows(lead_) += variance_ * direction.zones.topRows(lead_);
    return result;
  }

  Unknowns precondition(Unknowns gradient) const {
    gradient.zones.bottomRows(tied()) = filter_.apply(gradient.zones.bottomRows(tied()));
    for (Index k = 0; k < model_.zones(); ++k) {
      const double prior = filter_.prior_curvature()[k];
      gradient.zones.col(k).head(lead_) /= variance_ + prior - precision_(k, k);
      gradient.zones.col(k).segment(lead_, opening_) /= prior;
    }
    gradient.start /= start_curvature_;
    return gradient;
  }

  // By how much the constraint would fail if the unknowns moved by `step` and the path stayed.
  double violation(const Unknowns& step) const {
    const MatrixView zones = step.zones.bottomRows(tied());
    const double squares =
        cross(zones, zones).cwiseProduct(cross(model_.loadings, model_.loadings)).sum();
    return std::sqrt(std::abs(squares) + step.start.squaredNorm());
  }

 private:
  Index tied() const { return rows_ - opening_; }

  // The mean curvature in a starting value: how much white noise gathers there on the way back.
  double probe_start() const {
    std::minstd_rand bits;  // the same noise every time
    Matrix noise = counted_;
    for (Index i = 0; i < noise.size(); ++i) noise(i) *= (bits() & 1024U) == 0 ? 1 : -1;
    sweep_.backward(noise);
    return 1 + noise.leftCols(opening_).squaredNorm() / as_real(model_.sites() * opening_ + 1);
  }

  const Model& model_;
  Index rows_;
  Index lead_;
  Index opening_;
  double variance_;
  Matrix precision_;
  Matrix counted_;
  LagGraph receivers_;  // the global graph, transposed
  SiteSweep sweep_;
  ReconstructionFilter filter_;
  double start_curvature_ = 1;
};

}  // namespace

Reconstruction reconstruct(const Model& model, const MatrixView& y, const MatrixView& drive,
                           double tolerance, Index most_iterations, const Workers& workers) {
  if (model.zones_are_observed()) {
    // The signals are the sites, so any record obeys the constraint.
    const System system(model);
    const Problem problem{system, y, drive, workers};
    const Posterior filled = posterior(problem, Route::quickest, {});
    return {with_gaps(y, filled.gaps), zone_signals(problem, filled), 0, 0, 0, true};
  }
  const Operators operators(model, y, workers);
  Matrix path = zeroed(y).transpose();
  const double size = std::max(path.norm() + drive.norm(), 1e-300);
  Unknowns unknowns = operators.zero();
  Unknowns pull = operators.pull_back(path, drive);
  Unknowns direction = operators.zero();
  Reconstruction result;
  for (double last = 1;; ++result.iterations) {
    workers.poll();
    Unknowns update = operators.precondition(pull);
    const double gain = update.dot(pull);
    result.constraint = operators.violation(update) / size;
    // Some starts have a curvature of only 1, so their gradient counts in full.
    result.optimality = std::sqrt(std::abs(gain) + pull.start.squaredNorm()) / size;
    result.converged = result.constraint <= tolerance && result.optimality <= tolerance;
    if (result.converged || result.iterations == most_iterations || !std::isfinite(gain)) break;
    update.add(gain / last, direction);
    direction = std::move(update);
    last = gain;
    const Unknowns bent = operators.curvature(direction, path);
    const double step = gain / direction.dot(bent);
    unknowns.add(step, direction);
    pull.add(-step, bent);
  }
  operators.respond(unknowns, path);
  result.sites = path.transpose();
  result.zones = unknowns.zones.bottomRows(y.rows());
  return result;
}

}  // namespace msgm
