#include "core/inference/gap_solver.h"

#include <algorithm>
#include <cmath>

namespace msgm {

namespace {

constexpr Index kBlockRows = 1024;  // shorter strips of each series are slower to fetch
constexpr Index kCellsPerTask = 1 << 17;

}  // namespace

GapSolver::GapSolver(const Problem& problem, double budget)
    : problem_(problem),
      budget_(budget),
      origin_(2 * problem.system.lead),
      values_(origin_ + problem.y.rows(), problem.system.size()),
      direction_(Matrix::Zero(values_.rows(), values_.cols())),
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

// The rows in focus, in blocks that have one set of equations.
Ranges GapSolver::blocks() const {
  const Index width = std::max(kBlockRows, 2 * problem_.system.lead);
  Ranges blocks;
  for (const auto [first, end] : problem_.system.split(focus_)) {
    for (Index row = first; row < end; row += width)
      blocks.push_back({row, std::min(row + width, end)});
  }
  return blocks;
}

void GapSolver::whiten(const Matrix& series, Range rows, bool driven, MatrixSpan white) const {
  const Index lead = problem_.system.lead;
  problem_.residuals(series.middleRows(origin_ + rows.begin - lead, lead + rows.size()), rows,
                     driven, white);
  problem_.system.equations(rows.begin).whiten(white);
}

void GapSolver::add_descent(const Matrix& series, Range rows, bool driven,
                            std::optional<Draws> noise, Vector& result) const {
  const System& system = problem_.system;
  const Equations& equations = system.equations(rows.begin);
  const Index origin = system.lead - rows.begin;
  thread_local std::vector<double> space;
  const Index height = 2 * system.lead + rows.size();
  space.resize(height * (system.size() + 1));
  Eigen::Map<Matrix> padded(space.data(), height, system.size());
  double* pull = space.data() + padded.size();
  padded.topRows(system.lead).setZero();
  padded.bottomRows(system.lead).setZero();
  auto white = padded.middleRows(system.lead, rows.size());
  whiten(series, rows, driven, white);
  for (Index i = 0; noise && i < white.cols(); ++i)
    noise->add_signs(white.col(i).data(), rows.size());
  equations.whiten_transposed(white);
  for (Index i = 0; i < system.size(); ++i) {
    const Index* unknown = rows_[i].data() + firsts_[i];
    const Index* end = unknown + (offsets_[i + 1] - offsets_[i]);
    const Index* first = std::lower_bound(unknown, end, rows.begin - system.depth[i]);
    const Index* last = first;
    while (last != end && *last < rows.end) ++last;
    if (first == last) continue;
    const Range span{origin + *first, origin + last[-1] + 1};
    std::copy_n(&padded(span.begin, i), span.size(), pull);
    add_terms(equations.readers[i], padded, span, -1, pull);
    double* out = &result[offsets_[i] + (first - unknown)];
    for (const Index* row = first; row != last; ++row) *out++ -= pull[*row - *first];
  }
}

Vector GapSolver::descent(const Matrix& series, bool driven, Draws* noise) const {
  Vector result = Vector::Zero(size());
  const Ranges all = blocks();
  const std::uint64_t seed = noise != nullptr ? noise->seed() : 0;
  const auto add = [&](Index block) {
    add_descent(series, all[block], driven,
                noise != nullptr ? std::optional(Draws(seed + block)) : std::nullopt, result);
  };
  // A block adds to the unknowns of the rows before it, so neighbours take turns. The opening
  // blocks are too short for that.
  Index first = 0;
  for (; first < count(all) && all[first].begin < problem_.system.opening; ++first) add(first);
  for (const Index start : {first, first + 1}) {
    problem_.workers.for_each((count(all) + 1 - start) / 2,
                              [&](Index task) { add(start + 2 * task); });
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

double GapSolver::squares() const {
  double sum = 0;
  for (const Range& rows : blocks()) {
    Matrix white(rows.size(), values_.cols());
    whiten(values_, rows, true, white);
    sum += white.squaredNorm();
  }
  return sum;
}

}  // namespace msgm
