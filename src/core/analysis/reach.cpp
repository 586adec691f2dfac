#include "core/analysis/reach.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/model/shape.h"
#include "core/series/autoregression.h"

namespace msgm {

namespace {

constexpr double kNudge = 0.01;  // for a numerical derivative

Index margin_of(double width) { return static_cast<Index>(4 * width) + 1; }

Vector arrival_times(const Vector& lags) {
  Vector times(lags.size());
  for (Index s = 0; s < times.size(); ++s)
    times[s] = std::max(as_real(s) + lags[s] - 0.5, s > 0 ? times[s - 1] : -1);
  return times;
}

// What arrives in so many `rows` before it is spread, and its derivatives by the logs.
Matrix carried(const Reach& reach, const Vector& sender, Index rows) {
  const Vector lags = product(reach.design, reach.logs).array().exp();
  Matrix terms = Matrix::Zero(rows, 1 + reach.logs.size());
  const Vector times = arrival_times(lags);
  Index t = 0;
  for (Index s = 0; s < sender.size() && t < rows; ++s) {
    const double arrival = times[s];
    const double last = s > 0 ? times[s - 1] : -1;
    const Index before = std::max<Index>(s - 1, 0);
    for (; t < rows && as_real(t) <= arrival; ++t) {
      terms(t, 0) = sender[s] - (sender[s] - sender[before]) * (arrival - as_real(t)) /
                                    (arrival - last + 1e-100);
      terms.row(t).tail(reach.logs.size()) = lags[s] * reach.design.row(s);
    }
  }
  terms.col(0).tail(rows - t).setConstant(sender[sender.size() - 1]);
  Vector falls = Vector::Zero(rows);
  falls.segment(1, rows - 2) = (terms.col(0).head(rows - 2) - terms.col(0).tail(rows - 2)) / 2;
  terms.rightCols(reach.logs.size()).array().colwise() *= falls.array();
  return terms;
}

Matrix spread(const MatrixView& series, double width) {
  const Index margin = margin_of(width);
  const Matrix padded = with_margins(series, margin);
  const Vector bell = Shape{0, width}.over({-margin, margin + 1});
  Matrix out = Matrix::Zero(series.rows(), series.cols());
  for (Index j = 0; j < out.cols(); ++j)
    add_terms(kernel_terms(j, -margin, bell), padded, {margin, margin + out.rows()}, 1 / bell.sum(),
              out.col(j).data());
  return out;
}

}  // namespace

Matrix arriving_terms(const Reach& reach, const Vector& sender) {
  const Matrix sharp = carried(reach, sender, sender.size());
  const Matrix soft = spread(sharp, reach.width);
  Matrix terms(sharp.rows(), sharp.cols() + 2);
  terms << through_reservoir(soft, reach.memory),
      through_reservoir(spread(sharp.col(0), reach.width * std::exp(kNudge)), reach.memory),
      through_reservoir(soft.col(0), reach.memory + kNudge);
  terms.rightCols(2) = (terms.rightCols(2).colwise() - terms.col(0)) / kNudge;
  return terms;
}

Vector routed_changes(const Reach& reach, Range origins, Index step) {
  const Vector sender = carry_forward(reach.sender, 1);
  const Index margin = margin_of(reach.width);
  const Vector sharp = carried(reach, sender, sender.size() + step + margin).col(0);
  const Vector times = arrival_times(product(reach.design, reach.logs).array().exp());
  // The response to a pulse, from `margin` rows before it.
  const Vector pulse =
      Vector::Unit(2 * margin + 2 + static_cast<Index>(7 * reach.memory), margin + 1);
  const Vector taps =
      through_reservoir(spread(pulse, reach.width), reach.memory).bottomRows(pulse.size() - 1);
  Vector changes = Vector::Zero(origins.size());
  for (Index origin = std::max<Index>(origins.begin, 1); origin < origins.end; ++origin) {
    const auto known = [&](Index t) {
      return as_real(t) > times[origin - 1] ? sender[origin - 1] : sharp[std::max<Index>(t, 0)];
    };
    for (Index j = 0, t = origin - 1 + margin; j < taps.size(); ++j, --t)
      changes[origin - origins.begin] += reach.gain * taps[j] * (known(t + step) - known(t));
  }
  return changes;
}

}  // namespace msgm
