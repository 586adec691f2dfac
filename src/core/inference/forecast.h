#ifndef MSGM_CORE_INFERENCE_FORECAST_H
#define MSGM_CORE_INFERENCE_FORECAST_H

#include <functional>

#include "core/inference/paths.h"
#include "core/inference/route.h"

namespace msgm {

// Receives the forecasts `step` rows ahead from a batch of origins: a row for each origin. An
// origin is the number of rows of data that its forecasts use.
using ForecastSink = std::function<void(Range origins, Index step, const Matrix& forecasts)>;

// Forecasts 1, ..., horizon steps from each origin, from `first_origin` to the end of the record,
// in one pass. The drive counts as 0 past its last row. With `variances`, returns those of the
// forecasts from the last origin, which must be past the opening rows: step x site.
Matrix forecast(const Problem& problem, Index first_origin, Index horizon, bool variances,
                const ForecastSink& sink, Route route);

// Runs the model on from each independent source of error, a batch of them at a time: the columns
// of a `factor` of the covariance of `cells`, and each series' noise in the next row. `visit` is
// called after each of `steps` rows, and is told whether the sources are noise.
void trace_errors(const System& system, const Cells& cells, const Matrix& factor, Index steps,
                  const std::function<void(Index step, const Paths&, bool noise)>& visit,
                  const Workers& workers);

}  // namespace msgm

#endif
