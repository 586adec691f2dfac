#include "core/inference/forecast.h"

#include <algorithm>

#include "core/inference/filter.h"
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
  // Lags that reach before the record hold its first row.
  for (Index lag = origin; origin > 0 && lag < paths.depth(); ++lag) {
    paths.sites(lag).row(run) = paths.sites(origin - 1).row(run);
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

}  // namespace

Matrix forecast(const Model& model, const MatrixView& y, const MatrixView& drive, Range origins,
                Index horizon, bool variances, const ForecastSink& sink, const Workers& workers) {
  const Problem problem(model, y, drive.topRows(y.rows()), workers);
  Filter filter(problem);
  for (Index first = origins.begin; first < origins.end; first += kRuns) {
    const Range batch{first, std::min(first + kRuns, origins.end)};
    Paths paths(model, problem.zones, batch.size());
    load_data(paths, y, batch);
    for (Index origin = batch.begin; origin < batch.end; ++origin) {
      while (filter.row() < origin) filter.advance();
      load_state(paths, origin - first, problem, origin, filter.mean());
    }
    for (Index step = 1; step <= horizon; ++step) {
      workers.poll();
      const Index known = std::min(batch.size(), drive.rows() - (first + step - 1));
      Matrix shocks = Matrix::Zero(batch.size(), model.zones());
      if (known > 0) shocks.topRows(known) = drive.middleRows(first + step - 1, known);
      paths.advance(shocks, Matrix());
      sink(batch, step, paths.sites());
    }
  }
  return variances ? forecast_variances(model, problem, filter, horizon) : Matrix();
}

}  // namespace msgm
