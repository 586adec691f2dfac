#include "core/analysis/site_sweep.h"

#include <utility>

namespace msgm {

namespace {

constexpr Index kDenseFrom = 6;  // one weight in this many places

}  // namespace

SiteSweep::SiteSweep(const Model& model, Workers workers)
    : lags_(model.local_lags), workers_(std::move(workers)), firsts_{0} {
  const Index sites = model.sites();
  for (const Equation& equation : model.local) {
    for (const Term& term : equation) {
      places_.push_back(static_cast<int>((lags_ - term.lag) * sites + term.from));
      weights_.push_back(term.weight);
    }
    firsts_.push_back(count(weights_));
  }
  if (kDenseFrom * count(weights_) <= lags_ * sites * sites) return;
  Matrix dense = Matrix::Zero(lags_ * sites, sites);
  for (Index i = 0; i < sites; ++i) {
    for (Index j = firsts_[i]; j < firsts_[i + 1]; ++j) dense(places_[j], i) += weights_[j];
  }
  dense_ = Operator(std::move(dense));
  firsts_ = {0};
}

void SiteSweep::forward(Matrix& path) const {
  for (Index t = lags_; t < path.cols(); ++t) {
    const double* past = path.col(t - lags_).data();
    double* now = path.col(t).data();
    if (t % 64 == 0) workers_.poll();
    if (dense_.matrix().size() > 0) dense_.add_transposed(past, now);
    for (Index i = 0; i + 1 < count(firsts_); ++i) {
      double even = 0;
      double odd = 0;
      Index j = firsts_[i];
      for (; j + 1 < firsts_[i + 1]; j += 2) {
        even += weights_[j] * past[places_[j]];
        odd += weights_[j + 1] * past[places_[j + 1]];
      }
      if (j < firsts_[i + 1]) even += weights_[j] * past[places_[j]];
      now[i] += even + odd;
    }
  }
}

void SiteSweep::backward(Matrix& path) const {
  const int* places = places_.data();
  const double* weights = weights_.data();
  for (Index t = path.cols() - 1; t >= lags_; --t) {
    double* past = path.col(t - lags_).data();
    const double* now = path.col(t).data();
    if (t % 64 == 0) workers_.poll();
    if (dense_.matrix().size() > 0) dense_.add(now, past);
    for (Index i = 0; i + 1 < count(firsts_); ++i) {
      const double value = now[i];
      const Index end = firsts_[i + 1];
#pragma GCC unroll 4
      for (Index j = firsts_[i]; j < end; ++j) past[places[j]] += weights[j] * value;
    }
  }
}

}  // namespace msgm
