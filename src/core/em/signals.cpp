#include "core/em/signals.h"

#include <cmath>
#include <utility>

#include "core/inference/smoother.h"
#include "core/inference/steady_covariance.h"

namespace msgm {

Signals::Signals(Matrix values, Index segments, Index max_lag)
    : zones(std::move(values)),

      past(segments, Matrix::Zero(max_lag, zones.cols())),
      covariance(Matrix::Zero(zones.cols() * zones.cols(), max_lag + 1)) {}

void Signals::rescale(const Vector& factors) {
  zones *= factors.asDiagonal();

  for (Matrix& rows : past) rows *= factors.asDiagonal();
  const Matrix pairs = outer(factors, factors);
  covariance.array().colwise() *= Eigen::Map<const Eigen::ArrayXd>(pairs.data(), pairs.size());
}

Signals smooth_record(const Model& model, const Record& record, const MatrixView& drive,
                      Index max_lag, bool posterior, const Workers& workers) {
  const MatrixView y = record.values();
  Signals signals(Matrix::Zero(y.rows(), model.zones()), count(record.segments()), max_lag);
  const System system(model);
  for (Index s = 0; s < count(record.segments()); ++s) {
    const auto [first, end] = record.segments()[s];
    const Problem problem{system, y.middleRows(first, end - first),
                          drive.middleRows(first, end - first), workers};
    const Smoothed smoothed = smooth(problem, {false, posterior ? 1e-4 : kExactlySteady});
    signals.zones.middleRows(first, end - first) = smoothed.hidden.bottomRows(end - first);
    const Index depth = std::min(system.lead, max_lag);
    signals.past[s].bottomRows(depth) = smoothed.hidden.middleRows(system.lead - depth, depth);
    signals.squares += smoothed.squares;
    signals.log_determinant += smoothed.log_determinant;
  }
  if (!posterior) return signals;

  Matrix loadings = model.site_noise.cwiseSqrt().cwiseInverse().asDiagonal() * model.loadings;
  const double rows = as_real(total_size(record.rows()));
  for (Index i = 0; i < model.sites(); ++i) {
    signals.log_determinant -= as_real(record.gaps(i)) * std::log(model.site_noise[i]);
    loadings.row(i) *= std::sqrt(1 - as_real(record.gaps(i)) / rows);
  }
  signals.covariance = steady_covariance(model, cross(loadings, loadings), max_lag, workers);
  return signals;
}

}  // namespace msgm
