#include "core/series/cycles.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <unsupported/Eigen/FFT>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/regression.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

constexpr Index kSampleSites = 16;
constexpr Index kSampleValues = 2'000'000;
// A line is compared with the frequencies from so many to so many cycles a record away.
constexpr Index kNearest = 2;
constexpr Index kFarthest = 12;

// A constant, and then the waves.
Matrix basis_of(const Vector& frequencies, Index rows) {
  Matrix basis(rows, 1 + 2 * frequencies.size());
  basis << Vector::Ones(rows), waves(frequencies, Vector::LinSpaced(rows, 0, as_real(rows - 1)));
  return basis;
}

// Leaves gaps as they are, and returns the weights.
Vector subtract_fit(const Matrix& basis, const Matrix& gram, Eigen::Ref<Vector> series) {
  const Matrix seen =
      gram - gathered_products(lags_of(basis), rows_where(series, {{0, series.size()}}, true));
  Vector weights = solve_regression(seen, cross(basis, zeroed(series)));
  add_product(basis, -weights, series);
  return weights;
}

struct Line {
  double frequency = 0;
  double height = 0;  // over the spectrum around it
};

// Climbs to the frequency whose fit explains most, by parabolas through ever nearer points.
double refine(const Vector& series, double frequency, double step) {
  const auto explained = [&](double at) {
    const Matrix basis = basis_of(Vector::Constant(1, at), series.size());
    const Vector products = cross(basis, series);
    return products.dot(solve_regression(cross(basis, basis), products).col(0));
  };
  for (int round = 0; round < 4; ++round, step /= 4) {
    const double below = explained(frequency - step);
    const double above = explained(frequency + step);
    const double bend = 2 * explained(frequency) - below - above;
    if (bend > 0) frequency += step * std::clamp((above - below) / (2 * bend), -1.0, 1.0);
  }
  return frequency;
}

// `series` is 0 in gaps. Padding keeps a line between two frequencies from losing much height.
Line highest_line(const Vector& series) {
  Index size = 4;
  while (2 * size < 3 * series.size()) size *= 2;
  Vector padded = Vector::Zero(size);
  padded.head(series.size()) = series;
  Eigen::VectorXcd spectrum;
  Eigen::FFT<double>({}, Eigen::FFT<double>::HalfSpectrum).fwd(spectrum, padded);
  const Vector power = spectrum.head(size / 2).cwiseAbs2();
  const double bin = as_real(size) / as_real(series.size());
  const double least = std::max(tuning::kLineHeight / 4 * power.mean(),
                                std::pow(std::sqrt(tuning::kLeastNoise) * as_real(size), 2));
  Line best;
  for (auto i = static_cast<Index>(as_real(kNearest + 1) * bin); i + 1 < power.size(); ++i) {
    if (power[i] < least || power[i] < power[i - 1] || power[i] < power[i + 1]) continue;
    std::vector<double> around;
    for (Index away = kNearest; away <= kFarthest; ++away) {
      const Index offset = std::lround(as_real(away) * bin);
      if (i > offset) around.push_back(power[i - offset]);
      around.push_back(power[std::min(i + offset, size - 1 - i - offset)]);
    }
    const double height = power[i] * M_LN2 / (quantile(around, 0.5) + 1e-300);
    if (height > best.height) best = {as_real(i) / as_real(size), height};
  }
  return best;
}

}  // namespace

// Where the times are even, each wave turns by the same angle from one to the next.
Matrix waves(const Vector& frequencies, const VectorView& times) {
  Matrix table(times.size(), 2 * frequencies.size());
  const double step = times.size() > 1 ? times[1] - times[0] : 0;
  for (Index j = 0; j < frequencies.size(); ++j) {
    const auto at = [&](double time) { return std::polar(1.0, 2 * M_PI * frequencies[j] * time); };
    const std::complex<double> turn = at(step);
    std::complex<double> wave;
    for (Index t = 0; t < times.size(); ++t) {
      wave = t > 0 && times[t] - times[t - 1] == step ? wave * turn : at(times[t]);
      table(t, j) = wave.real();
      table(t, frequencies.size() + j) = wave.imag();
    }
  }
  return table;
}

Vector find_cycles(const MatrixView& y, const Workers& workers) {
  const Index rows = y.rows();
  Vector frequencies;
  if (rows < 4 * kFarthest) return frequencies;
  const Index sample = std::min({y.cols(), kSampleSites, std::max<Index>(kSampleValues / rows, 2)});
  Matrix innovations(rows, sample);
  const auto left_at = [&](Index site) {
    Vector left = innovations.col(site);
    if (frequencies.size() > 0) remove_cycles(frequencies, left, {});
    return Vector(zeroed(left));
  };
  Vector heights(sample);
  workers.for_each(sample, [&](Index site) {
    innovations.col(site) =
        FirstOrder(y.col(site)).innovations(y.col(site), tuning::kLevelClip) + 0 * y.col(site);
    heights[site] = highest_line(left_at(site)).height;
  });
  for (Index site = 0; site < sample; ++site) {
    while (heights[site] >= tuning::kLineHeight && frequencies.size() < tuning::kMostCycles) {
      workers.poll();
      const Vector left = left_at(site);
      const Line line = highest_line(left);
      if (line.height < tuning::kLineHeight) break;
      const double frequency = refine(left, line.frequency, 0.25 / as_real(rows));
      if (((frequencies.array() - frequency).abs() * as_real(rows) < 0.5).any()) break;
      frequencies.conservativeResize(frequencies.size() + 1);
      frequencies.tail(1) << frequency;
    }
  }
  return frequencies;
}

Vector remove_cycles(const Vector& frequencies, MatrixSpan y, const Workers& workers) {
  const Matrix basis = basis_of(frequencies, y.rows());
  const Matrix gram = cross(basis, basis);
  Matrix shares(frequencies.size(), y.cols());
  workers.for_each(y.cols(), [&](Index site) {
    const Vector power = subtract_fit(basis, gram, y.col(site)).cwiseAbs2() / 2;
    const Index size = frequencies.size();
    shares.col(site) = (power.segment(1, size) + power.tail(size)).cwiseMin(1);
  });
  return shares.rowwise().mean();
}

}  // namespace msgm
