#ifndef MSGM_CORE_ANALYSIS_SIMULATION_H
#define MSGM_CORE_ANALYSIS_SIMULATION_H

#include <functional>

#include "core/base/parallel.h"
#include "core/model/model.h"

namespace msgm {

// Fills `records` with independent runs from the stationary distribution, side by side: it has the
// rows of `drive`, which is input_drive(), and a column for each site of each run. `draw` gives a
// standard Gaussian number.
void simulate(const Model& model, const MatrixView& drive, const std::function<double()>& draw,
              MatrixSpan records, const Workers& workers);

struct Response {
  Matrix zones;
  Matrix sites;
};

// From rest and without noise, under `drive` and a `site_pulse` in the first row.
Response respond(const Model& model, const MatrixView& drive, const VectorView& site_pulse,
                 const Workers& workers);

}  // namespace msgm

#endif
