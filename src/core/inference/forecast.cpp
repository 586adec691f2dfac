#include "core/inference/forecast.h"

#include <algorithm>
#include <stdexcept>

#include "core/inference/gap_solver.h"
#include "core/inference/paths.h"

namespace msgm {

namespace {

constexpr Index kRuns = 64;

// Writes one value of the filter's state at `origin` into a run.
void load_state(Paths& paths, Index run, const Problem& problem, Index origin,
                const VectorView& state) {
  const Evidence& evidence = problem.evidence;
  paths.zone_state().row(run) = state.head(problem.zones.size());
  Index place = problem.zones.size();
  for (Index g = evidence.gaps_before(origin - evidence.memory()); place < state.size(); ++g) {
    const Cell& gap = evidence.gaps()[g];
    paths.sites(origin - 1 - gap.row)(run, gap.site) = state[place++];
  }
}

void load_data(Paths& paths, const MatrixView& y, Range origins) {
  for (Index lag = 0; lag < paths.depth(); ++lag) {
    const Index runs = std::min(origins.size(), origins.end - 1 - lag);
    if (runs > 0)
      paths.sites(lag).bottomRows(runs) = y.middleRows(origins.end - 1 - lag - runs, runs);
  }
}

// Sums the squared responses to each independent source of error: the state, and each noise.
Matrix forecast_variances(const Model& model, const Problem& problem, const Filter& filter,
                          Index horizon) {
  const Matrix state = pivoted_cholesky(filter.covariance(), filter.covariance().diagonal()).factor;
  const Matrix zone_shocks = cholesky(model.zone_noise).transpose();
  const auto squares = [&](Index sources, const std::function<void(Paths&, Range)>& first_step) {
    Matrix sums = Matrix::Zero(horizon, model.sites());
    Workers{1, problem.workers.poll}.for_blocks(sources, kRuns, [&](Range batch) {
      Paths paths(model, problem.zones, batch.size());
      first_step(paths, batch);
      for (Index step = 0; step < horizon; ++step) {
        if (step > 0) paths.advance(Matrix(), Matrix());
        sums.row(step) += paths.sites().colwise().squaredNorm();
      }
    });
    return sums;
  };
  Matrix noise = squares(model.zones(), [&](Paths& paths, Range batch) {
    paths.advance(zone_shocks.middleRows(batch.begin, batch.size()), Matrix());
  });
  noise += squares(model.sites(), [&](Paths& paths, Range batch) {
    Matrix white = Matrix::Zero(batch.size(), model.sites());
    white.middleCols(batch.begin, batch.size()).setIdentity();
    paths.advance(Matrix(), colour_site_noise(model, white));
  });
  for (Index step = 1; step < horizon; ++step) noise.row(step) += noise.row(step - 1);
  return noise + squares(state.cols(), [&](Paths& paths, Range batch) {
           for (Index run = 0; run < batch.size(); ++run) {
             load_state(paths, run, problem, filter.row(), state.col(batch.begin + run));
           }
           paths.advance(Matrix(), Matrix());
         });
}

// The runs whose newest row is one of the record's opening rows follow those rows' own equation.
void redo_opening_rows(Paths& paths, const Model& model, Range rows) {
  for (Index row = rows.begin; row < std::min(rows.end, model.local_lags); ++row) {
    auto sites = paths.sites().row(row - rows.begin);
    if (row == 0) {
      sites.setZero();
    } else {
      sites = paths.sites(1).row(row - rows.begin).cwiseProduct(model.persistence.transpose());
    }
  }
}

}  // namespace

Matrix forecast(const Model& model, const MatrixView& y, const MatrixView& drive, Range origins,
                Index horizon, bool variances, const ForecastSink& sink, const Workers& workers,
                Route route) {
  const Index rows = origins.end - 1;
  if (variances && rows < model.local_lags) {
    throw std::invalid_argument("The record is shorter than the local lags.");
  }
  const Problem problem(model, y.topRows(rows), drive.topRows(rows), workers);
  Index first = origins.begin;  // the filter resumes here if the iterations give up
  const auto roll = [&](const std::function<Vector(Index)>& state_at) {
    for (; first < origins.end; first += kRuns) {
      const Range batch{first, std::min(first + kRuns, origins.end)};
      Paths paths(model, problem.zones, batch.size());
      load_data(paths, y, batch);
      for (Index origin = batch.begin; origin < batch.end; ++origin) {
        load_state(paths, origin - first, problem, origin, state_at(origin));
      }
      for (Index step = 1; step <= horizon; ++step) {
        workers.poll();
        const Index row = first + step - 1;
        const Index known = std::min(batch.size(), drive.rows() - row);
        Matrix shocks = Matrix::Zero(batch.size(), model.zones());
        if (known > 0) shocks.topRows(known) = drive.middleRows(row, known);
        paths.advance(shocks, Matrix());
        redo_opening_rows(paths, model, {row, row + batch.size()});
        sink(batch, step, paths.sites());
      }
    }
  };
  const auto iterate = [&](GapSolver& solver) {
    roll([&](Index origin) {
      solver.read(origin);
      return solver.state();
    });
  };
  if (!variances && try_iterating(problem, route, origins.size(), iterate)) return {};
  Filter filter(problem);
  roll([&](Index origin) {
    while (filter.row() < origin) filter.advance();
    return Vector(filter.mean());
  });
  return variances ? forecast_variances(model, problem, filter, horizon) : Matrix();
}

}  // namespace msgm
