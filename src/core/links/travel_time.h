#ifndef MSGM_CORE_LINKS_TRAVEL_TIME_H
#define MSGM_CORE_LINKS_TRAVEL_TIME_H

#include "core/links/link.h"
#include "core/links/node_series.h"

namespace msgm {

// Fits a Transfer from the senders of `inflows`, which share one receiver, and writes each one's
// `travel`. The noise has an autoregression of its own. What arrives may pass the receiver by, as
// at a gauge, or stay about as long as the receiver's own water does, as in a basin, so the fits
// without a reservoir and with one near the noise's memory are averaged by likelihood. Where that
// memory is far longer than the Gaussian is wide, a brief reservoir is tried too.
// The travel time is the mean of the Gaussian plus that of the reservoir, with nothing cut off.
//
// Rows with an extreme residual or regressor weigh less, and the variances are from blocks of rows.
// A link whose error is over twice its time, and over one step, is left without either.
void fit_travel_times(const NodeSeries& series, const std::vector<Link*>& inflows, Range lags,
                      double clip);

}  // namespace msgm

#endif
