#include "core/inference/forecast.h"

#include <algorithm>
#include <stdexcept>

namespace msgm {

namespace {

constexpr Index kRuns = 64;
// For a run of origins, conjugate gradients solve again over the latest rows only. They leave this
// error in posterior standard deviations, and take about this many passes over a row.
constexpr double kRollingTolerance = 1e-4;
constexpr double kPassesForOrigin = 3000;
constexpr Index kFirstWindow = 8;

void load_data(Paths& paths, const Problem& problem, Range origins) {
  const System& system = problem.system;
  Matrix values(system.lead + origins.size() - 1, system.size());
  problem.load({origins.begin - system.lead, origins.end - 1}, values);
  for (Index series = system.hidden; series < system.size(); ++series) {
    for (Index age = 1; age <= system.depth[series]; ++age) {
      paths.past(series, age) = values.col(series).segment(system.lead - age, origins.size());
      // The origin without data knows nothing of the first row.
      if (origins.begin == 0) paths.past(series, age)[0] = 0;
    }
  }
}

void load_state(Paths& paths, Index run, const Cells& cells, const VectorView& state) {
  for (Index place = 0; place < count(cells); ++place) {
    paths.past(cells[place].series, cells[place].age)[run] = state[place];
  }
}

// One row on. The runs that reach one of the record's opening rows follow that row's equations.
void advance(Paths& paths, const Problem& problem, Range rows) {
  const System& system = problem.system;
  Matrix drive = Matrix::Zero(rows.size(), problem.drive.cols());
  const Index known = std::min(rows.size(), problem.drive.rows() - rows.begin);
  if (known > 0) drive.topRows(known) = problem.drive.middleRows(rows.begin, known);
  const Matrix before = rows.begin < system.opening ? paths.sites() : Matrix();
  paths.advance(drive, Matrix());
  for (Index run = 0; run < std::min(rows.size(), system.opening - rows.begin); ++run) {
    for (Index site = 0; site < system.sites(); ++site) {
      const Equation& terms = system.equations(rows.begin + run).terms[system.hidden + site];
      paths.past(system.hidden + site, 1)[run] =
          terms.empty() ? 0 : terms[0].weight * before(run, site);
    }
  }
}

Matrix forecast_variances(const Problem& problem, const Cells& cells, const Matrix& factor,
                          Index horizon) {
  Matrix from_state = Matrix::Zero(horizon, problem.y.cols());
  Matrix from_noise = from_state;
  const auto add = [&](Index step, const Paths& paths, bool noise) {
    (noise ? from_noise : from_state).row(step) += paths.sites().colwise().squaredNorm();
  };
  trace_errors(problem.system, cells, factor, horizon, add, problem.workers);
  for (Index step = 1; step < horizon; ++step) from_noise.row(step) += from_noise.row(step - 1);
  return from_state + from_noise;
}

// Settles the rows before `origin`, given that those before the last one were settled. The window
// is widened until its oldest quarter hardly moves.
void read_row(GapSolver& solver, Index origin, Index& width) {
  const Index lead = solver.problem().system.lead;
  for (;; width *= 2) {
    const Index first = std::max(origin - width, -lead);
    solver.focus({first, origin});
    auto oldest = solver.values().middleRows(lead + first, (origin - first) / 4);
    const Matrix before = oldest;
    solver.settle(kRollingTolerance);
    if (first == -lead || (oldest - before).cwiseAbs().maxCoeff() < 10 * kRollingTolerance) return;
  }
}

}  // namespace

void trace_errors(const System& system, const Cells& cells, const Matrix& factor, Index steps,
                  const std::function<void(Index, const Paths&, bool)>& visit,
                  const Workers& workers) {
  for (const bool noise : {false, true}) {
    const Workers one_thread{1, workers.poll};
    one_thread.for_blocks(noise ? system.size() : factor.cols(), kRuns, [&](Range batch) {
      Paths paths(system, batch.size());
      Matrix residuals = Matrix::Zero(batch.size(), system.size());
      if (noise) {
        residuals.middleCols(batch.begin, batch.size()).setIdentity();
        system.regular().colour(residuals);
      } else {
        for (Index run = 0; run < batch.size(); ++run)
          load_state(paths, run, cells, factor.col(batch.begin + run));
      }
      for (Index step = 0; step < steps; ++step) {
        paths.advance(Matrix(), residuals);
        residuals.resize(0, 0);
        visit(step, paths, noise);
      }
    });
  }
}

Matrix forecast(const Problem& problem, Index first_origin, Index horizon, bool variances,
                const ForecastSink& sink, Route route) {
  const Index rows = problem.y.rows();
  if (variances && rows < problem.system.opening) {
    throw std::invalid_argument("The record is shorter than the local lags.");
  }
  Index first = first_origin;  // the filter resumes here if the iterations give up
  const auto roll = [&](const std::function<void(Paths&, Index run, Index origin)>& load_unknowns) {
    for (; first <= rows; first += kRuns) {
      const Range batch{first, std::min(first + kRuns, rows + 1)};
      Paths paths(problem.system, batch.size());
      load_data(paths, problem, batch);
      for (Index run = 0; run < batch.size(); ++run) load_unknowns(paths, run, first + run);
      for (Index step = 1; step <= horizon; ++step) {
        problem.workers.poll();
        advance(paths, problem, {batch.begin + step - 1, batch.end + step - 1});
        sink(batch, step, paths.sites());
      }
    }
  };

  Matrix result;
  const auto iterate = [&](GapSolver& solver) {
    const Index lead = problem.system.lead;
    Index width = kFirstWindow;
    roll([&](Paths& paths, Index run, Index origin) {
      if (origin == first_origin) {
        solver.focus({-lead, origin});
        solver.settle(origin == rows ? kMeanTolerance : kRollingTolerance);
      } else {
        if (run == 0) width = std::max(width / 2, kFirstWindow);
        read_row(solver, origin, width);
      }
      for (const auto [series, age] : solver.cells()) {
        paths.past(series, age)[run] = solver.values()(lead + origin - age, series);
      }
    });
    if (!variances) return;
    solver.focus({-lead, rows});
    result = forecast_variances(problem, solver.cells(), estimate_state_factor(solver), horizon);
  };
  const double passes = kPassesForMean * as_real(first_origin) * (variances ? 6 : 1) +
                        kPassesForOrigin * as_real(rows - first_origin);
  if (try_iterating(problem, route, 1, passes, iterate)) return result;

  Filter filter(problem);
  roll([&](Paths& paths, Index run, Index origin) {
    while (filter.row() < origin) filter.advance();
    load_state(paths, run, filter.cells(), filter.mean());
  });
  if (!variances) return result;
  while (!filter.done()) filter.advance();
  const Matrix factor =
      pivoted_cholesky(filter.covariance(), filter.covariance().diagonal()).factor;
  return forecast_variances(problem, filter.cells(), factor, horizon);
}

}  // namespace msgm
