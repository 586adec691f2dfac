#include "core/analysis/simulation.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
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
  const ZoneSystem system(model);
  const Matrix root = cholesky(model.zone_noise);
  const Index sites = model.sites();
  const Index warm_up =
      forgetting_steps(model.global, workers) + forgetting_steps(model.local, workers);
  const auto white = [&](Index rows, Index columns) {
    Matrix values(rows, columns);
    std::generate_n(values.data(), values.size(), draw);
    return values;
  };
  Workers{1, workers.poll}.for_blocks(records.cols() / sites, kRuns, [&](Range runs) {
    Paths paths(model, system, runs.size());
    for (Index row = -warm_up; row < records.rows(); ++row) {
      workers.poll();
      Matrix shocks = outer(white(runs.size(), model.zones()), root);
      if (row >= 0) shocks.rowwise() += drive.row(row);
      paths.advance(shocks, colour_site_noise(model, white(runs.size(), sites)));
      for (Index run = 0; run < runs.size() && row >= 0; ++run) {
        records.row(row).segment((runs.begin + run) * sites, sites) = paths.sites().row(run);
      }
    }
  });
}

Response respond(const Model& model, const MatrixView& drive, const VectorView& site_pulse,
                 const Workers& workers) {
  const ZoneSystem system(model);
  Paths paths(model, system, 1);
  Response response{Matrix(drive.rows(), model.zones()), Matrix(drive.rows(), model.sites())};
  for (Index row = 0; row < drive.rows(); ++row) {
    workers.poll();
    paths.advance(drive.middleRows(row, 1), row == 0 ? Matrix(site_pulse.transpose()) : Matrix());
    response.zones.row(row) = paths.zones();
    response.sites.row(row) = paths.sites();
  }
  return response;
}

}  // namespace msgm
