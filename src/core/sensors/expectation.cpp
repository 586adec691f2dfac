#include "core/sensors/expectation.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/common_level.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

constexpr Index kClosePartners = 6;  // which are also read a row either side

}  // namespace

Expectation::Expectation(const MatrixView& z, LagGraph partners, const Workers& workers)
    : z_(z), partners_(std::move(partners)) {
  for (const Equation& terms : partners_) {
    for (const Term& term : terms) margin_ = std::max(margin_, std::abs(term.lag) + 1);
  }
  padded_.resize(z.rows() + 2 * margin_, z.cols());
  workers.for_each(z.cols(), [&](Index site) {
    Vector series = z.col(site);
    if (std::isnan(series.sum())) {
      Indices sites{site};
      for (const Term& term : partners_[site]) sites.push_back(term.from);
      sites.resize(std::min(count(sites), kClosePartners + 1));
      series = CommonLevel(z, sites).fill(series, 0);
    }
    padded_.col(site) = with_margins(series, margin_);
  });
}

Vector Expectation::of(Index site, const Vector& trusted, double* freedom) const {
  const Vector ones = Vector::Ones(padded_.rows());
  const double rows = trusted.sum();
  Regressors regressors{{ones.data(), 0}};
  for (Index i = 0; i < count(partners_[site]); ++i) {
    const Term& term = partners_[site][i];
    const Index side = i < kClosePartners ? 1 : 0;
    for (const Index lag : std::set<Index>{0, term.lag - side, term.lag, term.lag + side})
      regressors.push_back({padded_.col(term.from).data(), lag});
  }
  regressors.resize(
      std::min(count(regressors), 1 + static_cast<Index>(rows) / tuning::kRowsPerLag));
  const Index size = count(regressors);
  const Range all{margin_, margin_ + z_.rows()};
  regressors.push_back({padded_.col(site).data(), 0});
  const Matrix gram = weighted_products(regressors, regressors, all,
                                        trusted.head(rows < as_real(z_.rows()) ? z_.rows() : 0));
  regressors.pop_back();
  Vector expected = Vector::Zero(z_.rows());
  add_fitted(regressors, Partialled(gram, sequence(size), {size}, Vector::Ones(size)).slopes, all,
             expected);
  if (freedom != nullptr) *freedom = std::max(1 - as_real(size) / rows, 0.5);
  return expected;
}

void Expectation::replace(Index site, Index first, const VectorView& values) {
  padded_.col(site).segment(margin_ + first, values.size()) = values;
}

}  // namespace msgm
