#ifndef MSGM_CORE_INFERENCE_FORECAST_H
#define MSGM_CORE_INFERENCE_FORECAST_H

#include <functional>

#include "core/inference/route.h"

namespace msgm {

// Receives the forecasts `step` rows ahead from a batch of origins: a row for each origin. An
// origin is the number of rows of data that its forecasts use.
using ForecastSink = std::function<void(Range origins, Index step, const Matrix& forecasts)>;

// Forecasts 1, ..., horizon steps from every origin in `origins`, in one pass of the filter over
// `y`. `drive` is input_drive(), and counts as 0 past its last row. With `variances`, returns those
// of the forecasts from the last origin, which must have all its local lags: step x site.
Matrix forecast(const Model& model, const MatrixView& y, const MatrixView& drive, Range origins,
                Index horizon, bool variances, const ForecastSink& sink, const Workers& workers,
                Route route = Route::quickest);

}  // namespace msgm

#endif
