#include "core/fit/estimator.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/em/drift.h"

namespace msgm {

double Estimator::smooth() {
  settings.tick();
  moments.reset();
  record.fill(model, signals.zones, settings.workers);
  Matrix drive = input_drive(model, without_drift(data.inputs));
  if (drift > 0) {
    // The zone equation holds for what the drift leaves, so the drift enters it as a known term.
    Matrix level = signals.zones;
    remove_drift(level, informed_.leftCols(rules.nodes.zones), data.segments, drift);
    level = signals.zones - level;
    drive += level - apply_lags(model.global, level, data.segments);
  }
  signals = {};  // frees the old ones before the new are made
  signals = smooth_record(model, record, drive, global_lags.chosen, !settings.least_squares(),
                          settings.workers);
  return signals.squares + (settings.least_squares() ? 0 : signals.log_determinant);
}

// With free variances only the product of a signal and its loadings is determined.
void Estimator::pin_scale() {
  const Vector sizes =
      (signals.zones.cwiseProduct(informed_).colwise().squaredNorm().transpose().cwiseQuotient(
           informed_.colwise().sum().transpose().cwiseMax(1)) +
       signals.covariance_at(0).diagonal())
          .cwiseMax(1e-12)
          .cwiseSqrt();
  const Vector factors = sizes.cwiseInverse();
  signals.rescale(factors);
  model.loadings *= sizes.asDiagonal();
  const Vector norms = model.loadings.rowwise().norm().cwiseMax(1);
  model.loadings.array().colwise() /= norms.array();
  model.zone_noise = model.zone_noise.cwiseProduct(outer(factors, factors));
  for (Link& link : links) {
    link.kernel *= factors[link.to] * (link.kind == Link::Kind::input ? 1 : sizes[link.from]);
    // The ball and the bounds hold in the new scale too.
    const double sum = link.kernel.sum();
    if (link.from < rules.nodes.zones && std::abs(sum) > 1e-6) {
      link.kernel *= std::clamp(sum, settings.bounds.lower, settings.bounds.upper) / sum;
    }
  }
  write_links(links, rules.nodes, model);
}

Matrix Estimator::without_drift(Matrix observed) const {
  if (drift > 0)
    remove_drift(observed, Matrix::Ones(observed.rows(), observed.cols()), data.segments, drift);
  return observed;
}

ZoneMoments Estimator::moments_with(const Matrix& observed) const {
  if (drift == 0)
    return {model, signals, observed, data.segments, informed_, clip, settings.workers};
  Signals steady = signals;
  remove_drift(steady.zones, informed_.leftCols(rules.nodes.zones), data.segments, drift);
  for (Matrix& past : steady.past) past.setZero();
  return {model, steady, without_drift(observed), data.segments, informed_, clip, settings.workers};
}

void Estimator::gather() {
  if (!settings.least_squares()) pin_scale();
  moments.reset();
  moments = moments_with(data.inputs);
}

void Estimator::update_global() {
  global_penalty = global_step.run(*moments, links, model, settings.workers);
}

double Estimator::update_sites() { return site_step.run(record, signals, model, settings.workers); }

}  // namespace msgm
