#include "core/inference/gap_solver.h"

#include <algorithm>
#include <cmath>

namespace msgm {

namespace {

constexpr Index kCachedRows = 256;
constexpr Index kCellsPerTask = 1 << 17;

}  // namespace

GapSolver::GapSolver(const Problem& problem, double budget)
    : problem_(problem),
      budget_(budget),
      origin_(2 * problem.system.lead),
      values_(origin_ + problem.y.rows(), problem.system.size()),
      direction_(Matrix::Zero(values_.rows(), values_.cols())),
      white_(values_.rows() + problem.system.lead, values_.cols()),
      rows_(values_.cols()),
      preconditioners_(values_.cols()),
      firsts_(values_.cols()),
      offsets_(values_.cols() + 1) {
  const System& system = problem.system;
  problem.load({-origin_, problem.y.rows()}, values_);
  problem.workers.for_each(system.size(), [&](Index series) {
    if (series < system.hidden) {
      rows_[series] = sequence(system.depth[series] + problem.y.rows(), -system.depth[series]);
    } else {
      for (Index row = 0; row < problem.y.rows(); ++row) {
        if (std::isnan(problem.y(row, series - system.hidden))) rows_[series].push_back(row);
      }
    }
    if (!rows_[series].empty()) preconditioners_[series].emplace(system, series);
  });
  focus({-system.lead, problem.y.rows()});
}

// The task gets a series, the rows of its unknowns in focus, and their places.
void GapSolver::for_series(const std::function<void(Index, const Index*, Range)>& task) const {
  const Index width = kCellsPerTask / (focus_.size() + 1) + 1;
  problem_.workers.for_blocks(values_.cols(), width, [&](Range part) {
    for (Index series = part.begin; series < part.end; ++series) {
      const Range places{offsets_[series], offsets_[series + 1]};
      if (places.size() > 0) task(series, rows_[series].data() + firsts_[series], places);
    }
  });
}

void GapSolver::focus(Range rows) {
  focus_ = rows;
  for (Index series = 0; series < count(rows_); ++series) {
    const Indices& all = rows_[series];
    const auto first = std::lower_bound(all.begin(), all.end(), rows.begin);
    firsts_[series] = first - all.begin();
    offsets_[series + 1] =
        offsets_[series] + (std::lower_bound(first, all.end(), rows.end) - first);
  }
  for_series([&](Index series, const Index* unknown, Range places) {
    preconditioners_[series]->focus(unknown, places.size(), rows.end);
  });
}

Vector GapSolver::unknowns() const {
  Vector result(size());
  for_series([&](Index series, const Index* rows, Range places) {
    for (Index i = 0; i < places.size(); ++i) {
      result[places.begin + i] = values_(origin_ + rows[i], series);
    }
  });
  return result;
}

Cells GapSolver::cells() const {
  Cells reached;
  for (Index series = 0; series < count(rows_); ++series) {
    const Indices& all = rows_[series];
    auto row = std::lower_bound(all.begin(), all.end(), focus_.end - problem_.system.depth[series]);
    for (; row != all.end() && *row < focus_.end; ++row)
      reached.push_back({series, focus_.end - *row});
  }
  return reached;
}

Indices GapSolver::places(const Cells& cells) const {
  Indices found;
  for (const auto [series, age] : cells) {
    const auto first = rows_[series].begin() + firsts_[series];
    found.push_back(offsets_[series] +
                    (std::lower_bound(first, rows_[series].end(), focus_.end - age) - first));
  }
  return found;
}

void GapSolver::whiten(const Matrix& series, Range rows, bool driven) {
  const Index lead = problem_.system.lead;
  problem_.workers.for_blocks(rows.size(), kCachedRows, [&](Range part) {
    const Index first = rows.begin + part.begin;
    auto out = white_.middleRows(origin_ + first, part.size());
    problem_.residuals(series.middleRows(origin_ + first - lead, lead + part.size()),
                       {first, first + part.size()}, driven, out);
    problem_.system.equations(first).whiten(out);
  });
}

Vector GapSolver::descent(const Matrix& series, bool driven, Draws* noise) {
  const Index lead = problem_.system.lead;
  Vector result = Vector::Zero(size());
  for (const Range& rows : problem_.system.split(focus_)) {
    const Equations& equations = problem_.system.equations(rows.begin);
    whiten(series, rows, driven);
    for (Index i = 0; noise != nullptr && i < white_.cols(); ++i) {
      noise->add_signs(&white_(origin_ + rows.begin, i), rows.size());
    }
    problem_.workers.for_blocks(rows.size(), kCachedRows, [&](Range part) {
      equations.whiten_transposed(
          white_.middleRows(origin_ + rows.begin + part.begin, part.size()));
    });
    const Range reached{std::max(rows.begin - lead, focus_.begin), rows.end};
    white_.middleRows(origin_ + reached.begin, rows.begin - reached.begin).setZero();
    white_.middleRows(origin_ + rows.end, lead).setZero();
    for_series([&](Index i, const Index* unknown, Range places) {
      const Index* first = std::lower_bound(unknown, unknown + places.size(), reached.begin);
      const Index* last = std::lower_bound(first, unknown + places.size(), reached.end);
      if (first == last) return;
      const Range span{origin_ + *first, origin_ + last[-1] + 1};
      thread_local std::vector<double> pull;
      pull.assign(&white_(span.begin, i), &white_(span.begin, i) + span.size());
      add_terms(equations.readers[i], white_, span, -1, pull.data());
      double* out = &result[places.begin + (first - unknown)];
      for (const Index* row = first; row != last; ++row) *out++ -= pull[*row - *first];
    });
  }
  return result;
}

Vector GapSolver::times(const Vector& direction) {
  for_series([&](Index series, const Index* rows, Range places) {
    for (Index i = 0; i < places.size(); ++i) {
      direction_(origin_ + rows[i], series) = -direction[places.begin + i];
    }
  });
  return descent(direction_, false, nullptr);
}

Vector GapSolver::precondition(Vector residual) const {
  for_series([&](Index series, const Index*, Range places) {
    preconditioners_[series]->solve(&residual[places.begin]);
  });
  return residual;
}

GapSolver::Solution GapSolver::solve(Vector residual, double tolerance, Index most_iterations) {
  Solution solution{Vector::Zero(size()), precondition(residual), {}, {}};
  Vector direction = solution.first_guess;
  double left = solution.size = residual.dot(direction);
  double carried = 0;
  while (left > tolerance * tolerance * as_real(size()) &&
         count(solution.diagonal) < most_iterations) {
    budget_ -= as_real(focus_.size());
    if (budget_ < 0) throw OverBudget();
    const Vector bent = times(direction);
    const double step = left / direction.dot(bent);
    solution.values += step * direction;
    residual -= step * bent;
    const Vector guess = precondition(residual);
    const double ratio = residual.dot(guess) / left;
    direction = guess + ratio * direction;
    left *= ratio;
    solution.diagonal.push_back(1 / step + carried);
    solution.beside.push_back(std::sqrt(std::max(ratio, 0.0)) / step);
    carried = ratio / step;
  }
  if (!std::isfinite(left)) throw OverBudget();
  direction_.middleRows(origin_ + focus_.begin, focus_.size()).setZero();
  return solution;
}

Vector GapSolver::settle(double tolerance, Draws* noise, Index most_iterations) {
  const Vector change = solve(descent(values_, true, noise), tolerance, most_iterations).values;
  for_series([&](Index series, const Index* rows, Range places) {
    for (Index i = 0; i < places.size(); ++i) {
      values_(origin_ + rows[i], series) += change[places.begin + i];
    }
  });
  return change;
}

GapSolver::Solution GapSolver::deviation(double tolerance, Draws& noise) {
  return solve(descent(direction_, false, &noise), tolerance, kMostIterations);
}

Vector GapSolver::approximate_variances() const {
  Vector variances(size());
  for_series([&](Index series, const Index*, Range places) {
    preconditioners_[series]->inverse_diagonal(&variances[places.begin]);
  });
  return variances;
}

double GapSolver::approximate_log_determinant(Index first_series) const {
  Vector parts = Vector::Zero(values_.cols());
  for_series([&](Index series, const Index*, Range) {
    parts[series] = preconditioners_[series]->log_determinant();
  });
  return parts.tail(parts.size() - first_series).sum();
}

double GapSolver::squares() {
  for (const Range& rows : problem_.system.split(focus_)) whiten(values_, rows, true);
  return white_.middleRows(origin_ + focus_.begin, focus_.size()).squaredNorm();
}

}  // namespace msgm
