#ifndef MSGM_CORE_SERIES_AUTOREGRESSION_H
#define MSGM_CORE_SERIES_AUTOREGRESSION_H

#include "core/base/parallel.h"
#include "core/base/tuning.h"
#include "core/series/gaps.h"
#include "core/series/lag_graph.h"

namespace msgm {

// A series as a first-order autoregression, read at the rows where it is not NaN.
class FirstOrder {
 public:
  explicit FirstOrder(const VectorView& series);

  // The autocorrelation at lag 1 of the series without its sensor noise and spikes, at least 0.
  double persistence() const { return persistence_; }
  const Ranges& runs() const { return runs_; }
  double observed() const { return as_real(total_size(runs_)); }

  // values[t] - persistence values[t - 1], and 0 in the series' gaps. After a gap it is the error
  // of the forecast across it, scaled to the same variance.
  Vector differences(const VectorView& values) const;
  // The series' own differences, about their mean and winsorised at `clip`. `cut` receives the
  // share of their squares that this takes.
  Vector innovations(const VectorView& series, double clip, double* cut = nullptr) const;
  // Subtracts the mean over the observed rows from those rows.
  void centre(Eigen::Ref<Vector> values) const;

 private:
  Ranges runs_;
  double mean_ = 0;
  double persistence_ = 0;
};

// Fills each gap with its forecast from the past alone. One that also saw the next value would make
// that value look predictable.
inline Vector forecast_gaps(const VectorView& series) {
  return carry_forward(series, std::isnan(series.sum()) ? FirstOrder(series).persistence() : 0);
}

// Of each column, over the pairs of rows that have values: the persistence that a model's opening
// rows need, which is without the correction for noise.
Vector lag_one_correlations(const MatrixView& y, const Workers& workers);

// What a linear reservoir with this mean lag lets out of each series, starting in balance.
Matrix through_reservoir(Matrix series, double memory);

// Lags 1 to `longest`: the first `single` one by one, and the rest in blocks that double in width.
Ranges widening_lags(Index single, Index longest);

// What is left of `series` by its regression on its own sums over widening_lags(). It counts as 0
// before its start. `weights` has one for each row, or is empty.
class Autoregression {
 public:
  Autoregression(const VectorView& series, Index longest, const VectorView& weights);

  Vector residuals(const VectorView& series) const {
    return series - apply_lags({terms_}, series, {{0, series.size()}});
  }
  // sum(lag weight) / (1 - sum(weight)): the mean lag of the response to an innovation.
  double mean_lag() const;

 private:
  Equation terms_;
};

// What a transfer function leaves of a series, as the filter that whitens it. The filter is fitted
// on the rows where `mask` is 1.
struct Noise {
  Noise(const Vector& values, const Vector& mask, double clip)
      : first_order(values),
        rest(first_order.innovations(values, clip), tuning::kSingleLags, mask) {}

  Vector whiten(const VectorView& series) const {
    return rest.residuals(first_order.differences(series));
  }
  double memory() const {
    return first_order.persistence() / (1 - first_order.persistence()) + rest.mean_lag();
  }

  FirstOrder first_order;
  Autoregression rest;
};

}  // namespace msgm

#endif
