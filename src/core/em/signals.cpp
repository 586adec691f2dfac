#include "core/em/signals.h"

#include <algorithm>
#include <utility>

#include "core/inference/gap_solver.h"
#include "core/inference/smoother.h"
#include "core/inference/steady_covariance.h"

namespace msgm {

namespace {

constexpr Index kStretchRows = 1 << 15;
constexpr Index kForgettingRows = 500;   // beyond the longest lag
constexpr double kDrawTolerance = 0.03;  // in posterior standard deviations
constexpr Index kDrawIterations = 100;

// The smoother forgets, so a long segment is cut into stretches that overlap and run side by side.
struct Stretch {
  Index segment = 0;
  Range read;
  Range own;
};

std::vector<Stretch> stretches_of(const Ranges& segments, Index lead) {
  std::vector<Stretch> stretches;
  for (Index s = 0; s < count(segments); ++s) {
    const auto [first, end] = segments[s];
    const Index parts = std::max<Index>((end - first) / kStretchRows, 1);
    for (Index part = 0; part < parts; ++part) {
      const Range own{first + (end - first) * part / parts,
                      first + (end - first) * (part + 1) / parts};
      stretches.push_back({s,
                           {std::max(own.begin - lead - kForgettingRows, first),
                            std::min(own.end + lead + kForgettingRows, end)},
                           own});
    }
  }
  return stretches;
}

template <typename Values>
auto rows_of(Values&& values, Range rows, Index origin = 0) {
  return values.middleRows(rows.begin - origin, rows.size());
}

}  // namespace

Signals::Signals(Matrix values, const Ranges& segments, Index lead) : means(std::move(values)) {
  for (const Range& segment : segments)
    past.emplace_back(means.row(segment.begin).replicate(lead, 1));
}

double Signals::covariance(const Equation& a, const Equation& b) const {
  if (covariances.cols() == 0) return 0;
  double sum = 0;
  for (const Term& i : a) {
    for (const Term& j : b) {
      sum += i.weight * j.weight *
             (i.lag <= j.lag ? covariance_at(j.lag - i.lag)(i.from, j.from)
                             : covariance_at(i.lag - j.lag)(j.from, i.from));
    }
  }
  return sum;
}

double complete_record(const Model& model, const Panel& panel, const Signals& last, bool draws,
                       Record& record, const Workers& workers) {
  const System system(model);
  const Matrix drive(panel.y.rows(), 0);
  const std::vector<Stretch> stretches = stretches_of(panel.segments, system.lead);
  const Workers inner = workers.within(count(stretches));
  Matrix& filled = record.filled();
  Vector densities(count(stretches));
  // Neighbouring stretches read each other's rows, so they take turns.
  for (const Index turn : {0, 1}) {
    workers.for_each((count(stretches) + 1 - turn) / 2, [&](Index task) {
      const auto [segment, read, own] = stretches[2 * task + turn];
      const Problem problem{system, rows_of(panel.y, read), rows_of(drive, read), inner};
      GapSolver solver(problem, kInfinity);
      auto values = solver.values().bottomRows(read.size());
      values.rightCols(system.sites()) = rows_of(filled, read);
      values.leftCols(system.hidden) = rows_of(last.means, read).leftCols(system.hidden);
      const Index before = std::min(system.lead, last.past[segment].rows());
      solver.values().block(system.lead - before, 0, before, system.hidden) =
          last.past[segment].bottomLeftCorner(before, system.hidden);
      Draws noise(own.begin);
      solver.settle(draws ? kDrawTolerance : 0, draws ? &noise : nullptr, kDrawIterations);
      rows_of(filled, own) = rows_of(values, own, read.begin).rightCols(system.sites());
      densities[2 * task + turn] = solver.approximate_log_determinant(system.hidden) *
                                   as_real(own.size()) / as_real(read.size());
    });
  }
  return densities.sum();
}

Signals smooth_record(const Model& model, const Panel& panel, const Record& record, Index lead,
                      bool covariances, double tolerance, const Workers& workers) {
  const System system(model);
  const Matrix drive(panel.y.rows(), 0);
  const MatrixView y = record.values();
  Signals signals(system.hidden > 0 ? Matrix::Zero(y.rows(), model.zones())
                                    : select_columns(y, system.zone_series),
                  panel.segments, lead);
  const std::vector<Stretch> stretches = stretches_of(panel.segments, system.lead);
  const Workers inner = workers.within(count(stretches));
  Matrix scores(2, count(stretches));
  workers.for_each(count(stretches), [&](Index s) {
    const auto [segment, read, own] = stretches[s];
    const Range scored{own.begin - read.begin, own.end - read.begin};
    const Smoothed smoothed =
        smooth({system, rows_of(y, read), rows_of(drive, read), inner},
               {false, covariances ? std::max(tolerance, kExactlySteady) : kExactlySteady,
                kMostDoubles, scored});
    scores.col(s) << smoothed.squares, smoothed.log_determinant;
    rows_of(signals.means, own).leftCols(system.hidden) =
        rows_of(smoothed.hidden, scored, -system.lead);
    if (own.begin != panel.segments[segment].begin) return;
    const Index before = std::min(system.lead, lead);
    signals.past[segment].bottomLeftCorner(before, system.hidden) =
        smoothed.hidden.middleRows(system.lead - before, before);
  });
  signals.squares = scores.row(0).sum();
  signals.log_determinant = scores.row(1).sum();
  if (covariances && system.hidden > 0) {
    const Matrix white = model.site_noise.cwiseSqrt().cwiseInverse().asDiagonal() * model.loadings;
    signals.covariances = steady_covariance(model, cross(white, white), lead, workers);
  }
  return signals;
}

}  // namespace msgm
