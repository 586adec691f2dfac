#include "core/em/zone_moments.h"

#include <algorithm>
#include <cmath>

#include "core/base/operator.h"

namespace msgm {

namespace {

// 1.48 times the median size, kept above a tenth of the root mean square for coarse gauges.
double robust_scale(const VectorView& values) {
  std::vector<double> sizes;
  double squares = 0;
  for (Index t = 0; t < values.size(); t += values.size() / 1000 + 1) {
    if (values[t] == 0) continue;
    sizes.push_back(std::abs(values[t]));
    squares += values[t] * values[t];
  }
  if (sizes.empty()) return 1;
  const auto middle = sizes.begin() + count(sizes) / 2;
  std::nth_element(sizes.begin(), middle, sizes.end());
  return std::max(1.4826 * *middle, 0.1 * std::sqrt(squares / as_real(sizes.size())));
}

// The posterior variance of one latent node's innovation.
double innovation_variance(const Equation& equation, Index node, const Signals& signals) {
  Equation terms = equation;
  terms.push_back({node, 0, -1});
  double variance = 0;
  for (const Term& a : terms) {
    for (const Term& b : terms) {
      const double covariance = a.lag <= b.lag
                                    ? signals.covariance_at(b.lag - a.lag)(a.from, b.from)
                                    : signals.covariance_at(a.lag - b.lag)(b.from, a.from);
      variance += a.weight * b.weight * covariance;
    }
  }
  return std::max(variance, 0.0);
}

// Subtracts from `series` the zone equation's response to `offsets`.
void remove_response(const Model& model, const MatrixView& offsets, MatrixSpan series) {
  if (offsets.isZero(0)) return;
  const Indices order = causal_order(model.global);
  Matrix response = offsets.transpose();
  for (Index t = 0; t < response.cols(); ++t) {
    for (const Index to : order) {
      for (const Term& term : model.global[to]) {
        if (term.lag <= t) response(to, t) += term.weight * response(term.from, t - term.lag);
      }
    }
  }
  series -= response.transpose();
}

}  // namespace

ZoneMoments::ZoneMoments(const Model& model, const Signals& signals, const MatrixView& inputs,
                         const Ranges& segments, const MatrixView& informed, double clip,
                         const Workers& workers)
    : lags(signals.covariance.cols()) {
  const Index latent = model.zones();
  const Index lead = lags - 1;
  series.setZero(total_size(segments) + lead * count(segments), latent + inputs.cols());
  innovations.setZero(series.rows(), latent);
  Matrix mask = innovations;
  for (Index s = 0, next = 0; s < count(segments); ++s) {
    const auto [first, end] = segments[s];
    const Range range{next + lead, next + lead + end - first};
    const Index before = std::min(lead, first);
    series.block(next, 0, lead, latent) = signals.past[s];
    series.block(range.begin, 0, range.size(), latent) =
        signals.zones.middleRows(first, range.size());
    series.block(range.begin - before, latent, before + range.size(), inputs.cols()) =
        inputs.middleRows(first - before, before + range.size());
    mask.middleRows(range.begin, range.size()) = informed.middleRows(first, range.size());
    for (Index k = 0; k < latent; ++k) {
      auto out = innovations.col(k).segment(range.begin, range.size());
      out = series.col(k).segment(range.begin, range.size());
      add_terms(model.global[k], series, range, -1, out.data());
      add_terms(model.forcing[k], series.rightCols(inputs.cols()), range, -1, out.data());
    }
    rows.push_back(range);
    next = range.end;
  }

  const double size = as_real(total_size(rows));
  observed = mask.colwise().sum().cwiseMax(1);
  kept.resize(latent);
  reliability.resize(latent);
  Matrix offsets = innovations;
  for (Index k = 0; k < latent; ++k) {
    auto edited = innovations.col(k);
    edited.array() *= mask.col(k).array();
    const double raw = edited.squaredNorm();
    const double limit = clip * robust_scale(edited);
    edited = edited.cwiseMin(limit).cwiseMax(-limit);
    kept[k] = raw > 0 ? edited.squaredNorm() / raw : 1;
    const double hidden = observed[k] * innovation_variance(model.global[k], k, signals);
    reliability[k] = std::max(raw / (raw + hidden + 1e-300), 0.01) * observed[k] / size;
  }
  offsets -= innovations;
  mask = Matrix();
  for (const Range& range : rows) {
    remove_response(model, offsets.middleRows(range.begin, range.size()),
                    series.block(range.begin, 0, range.size(), latent));
  }

  const Indices nodes = sequence(series.cols());
  gram = LaggedProducts(series, rows, lead, {nodes}, workers).gram(nodes);
  const Vector scale = kept.cwiseProduct(observed).cwiseSqrt();
  Vector diagonals(2 * lags - 1);
  for (Index j = 0; j < latent; ++j) {
    for (Index i = 0; i < latent; ++i) {
      for (Index lag = 0; lag < lags; ++lag) {
        diagonals[lead - lag] = scale[i] * scale[j] * signals.covariance_at(lag)(i, j);
        diagonals[lead + lag] = scale[i] * scale[j] * signals.covariance_at(lag)(j, i);
      }
      for (Index b = 0; b < lags; ++b) {
        gram.col(place(j, b)).segment(place(i, 0), lags) += diagonals.segment(lead - b, lags);
      }
    }
  }
}

}  // namespace msgm
