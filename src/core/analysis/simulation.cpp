#include "core/analysis/simulation.h"

#include <algorithm>
#include <cmath>

#include "core/inference/paths.h"
#include "core/model/stability.h"

namespace msgm {

namespace {

constexpr Index kRuns = 64;

// The steps in which the slowest mode falls to a thousandth, and so its variance to a millionth.
Index forgetting_steps(const LagGraph& graph, const Workers& workers) {
  const Index lags = longest_lag(graph);
  if (lags == 0) return 0;
  const double radius = std::clamp(spectral_radius(graph, 8 + lags, workers), 0.5, 1 - 1e-5);
  // A chain of links passes a pulse on without being a mode.
  const Index transit = lags * std::min<Index>(count(graph), 50);
  return transit + static_cast<Index>(std::log(1e-3) / std::log(radius));
}

}  // namespace

void simulate(const Model& model, const MatrixView& drive, const std::function<double()>& draw,
              MatrixSpan records, const Workers& workers) {
  const System system(model);
  const Index sites = model.sites();
  const Index warm_up =
      forgetting_steps(model.global, workers) + forgetting_steps(model.local, workers);
  Workers{1, workers.poll}.for_blocks(records.cols() / sites, kRuns, [&](Range runs) {
    Paths paths(system, runs.size());
    Matrix residuals(runs.size(), system.size());
    for (Index row = -warm_up; row < records.rows(); ++row) {
      workers.poll();
      std::generate_n(residuals.data(), residuals.size(), draw);
      system.regular().colour(residuals);
      paths.advance(row < 0 ? Matrix() : drive.row(row).replicate(runs.size(), 1), residuals);
      if (row < 0) continue;
      const Matrix values = paths.sites();
      for (Index run = 0; run < runs.size(); ++run) {
        records.row(row).segment((runs.begin + run) * sites, sites) = values.row(run);
      }
    }
  });
}

Response respond(const Model& model, const MatrixView& drive, const VectorView& site_pulse,
                 const Workers& workers) {
  const System system(model);
  Paths paths(system, 1);
  Matrix pulse = Matrix::Zero(1, system.size());
  pulse.rightCols(system.sites()) = site_pulse.transpose();
  Response response{Matrix(drive.rows(), model.zones()), Matrix(drive.rows(), model.sites())};
  for (Index row = 0; row < drive.rows(); ++row) {
    workers.poll();
    paths.advance(drive.middleRows(row, 1), row == 0 ? pulse : Matrix());
    response.zones.row(row) = paths.zones();
    response.sites.row(row) = paths.sites();
  }
  return response;
}

}  // namespace msgm
