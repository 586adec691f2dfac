#include "core/inference/preconditioner.h"

#include <algorithm>
#include <map>

namespace msgm {

namespace {

// The diagonal of the noise precision.
double precision_of(const Equations& equations, Index series) {
  double sum = equations.scale[series] * equations.scale[series];
  for (const Term& term : equations.followers[series]) {
    sum += std::pow(term.weight * equations.scale[term.from], 2);
  }
  return sum;
}

// The sum of squares of the white noise that a unit of the series makes, in all rows.
double diagonal_of(const Equations& equations, Index series) {
  std::map<Index, double> white;
  const auto add = [&](Index equation, double weight) {
    white[equation] += weight;
    for (const Term& term : equations.followers[equation]) white[term.from] -= term.weight * weight;
  };
  double sum = 0;
  const auto end_row = [&] {
    for (const auto& [equation, value] : white)
      sum += std::pow(value * equations.scale[equation], 2);
    white.clear();
  };
  add(series, 1);
  Index lag = 0;
  for (const Term& term : equations.readers[series]) {
    if (term.lag != lag) end_row();
    lag = term.lag;
    add(term.from, -term.weight);
  }
  end_row();
  return sum;
}

}  // namespace

Preconditioner::Preconditioner(const System& system, Index series) {
  const Equations& equations = system.regular();
  const double precision = precision_of(equations, series);
  Band own = Band::Unit(0);
  double own_squares = 1;
  for (const Term& term : equations.terms[series]) {
    if (term.from != series) continue;
    own[std::min(term.lag, kBand)] -= term.weight;
    own_squares += term.weight * term.weight;
  }
  const double others = std::max(diagonal_of(equations, series) - precision * own_squares, 0.0);
  unseen_ = series < system.hidden ? system.opening : 0;
  lacking_ = std::max(others - 1, 0.0);
  entries_.setZero();
  entries_(0, 0) = others + 1e-9 * precision;
  for (Index later = 0; later <= kBand; ++later) {
    if (later > 0) entries_.col(later) = entries_.col(later - 1);
    entries_.col(later).head(kBand + 1 - later) +=
        precision * own[later] * own.tail(kBand + 1 - later);
  }
}

void Preconditioner::focus(const Index* rows, Index size, Index end) {
  factor_.setZero(kBand + 1, size);
  for (Index g = 0; g < size; ++g) {
    const auto entries = entries_.col(std::min(end - 1 - rows[g], kBand));
    Band scaled = Band::Zero();  // L D
    double diagonal = entries[0] - (rows[g] < unseen_ ? lacking_ : 0);
    for (Index j = std::min(g, kBand); j > 0; --j) {
      const Index distance = rows[g] - rows[g - j];
      if (distance > kBand) continue;
      scaled[j] = entries[distance];
      for (Index i = j + 1; i <= kBand; ++i) scaled[j] -= scaled[i] * factor_(i - j, g - j);
      factor_(j, g) = scaled[j] * factor_(0, g - j);
      diagonal -= scaled[j] * factor_(j, g);
    }
    factor_(0, g) = 1 / std::max(diagonal, 1e-12 * entries[0]);
  }
}

void Preconditioner::solve(double* values) const {
  static_assert(kBand == 3);
  const Index size = factor_.cols();
  double first = 0, second = 0, third = 0;  // the latest values, and then what is owed to the next
  for (Index g = 0; g < size; ++g) {
    const double* band = factor_.col(g).data();
    const double value = values[g] - band[3] * third - band[2] * second - band[1] * first;
    values[g] = value * band[0];
    third = second, second = first, first = value;
  }
  first = second = third = 0;
  for (Index g = size - 1; g >= 0; --g) {
    const double* band = factor_.col(g).data();
    const double value = values[g] -= first;
    first = second + band[1] * value, second = third + band[2] * value, third = band[3] * value;
  }
}

// Takahashi's recursion, on a window of the inverse that starts at the next unknown.
void Preconditioner::inverse_diagonal(double* out) const {
  const Index size = factor_.cols();
  Eigen::Matrix<double, kBand, kBand> later = decltype(later)::Zero();
  for (Index g = size - 1; g >= 0; --g) {
    Eigen::Matrix<double, kBand, 1> below = decltype(below)::Zero();
    for (Index j = 1; j <= kBand && g + j < size; ++j) below[j - 1] = factor_(j, g + j);
    const decltype(below) covariances = -later * below;
    out[g] = factor_(0, g) - below.dot(covariances);
    later.bottomRightCorner<kBand - 1, kBand - 1>() =
        later.topLeftCorner<kBand - 1, kBand - 1>().eval();
    later.col(0) << out[g], covariances.head<kBand - 1>();
    later.row(0) = later.col(0).transpose().eval();
  }
}

}  // namespace msgm
