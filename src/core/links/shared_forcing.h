#ifndef MSGM_CORE_LINKS_SHARED_FORCING_H
#define MSGM_CORE_LINKS_SHARED_FORCING_H

#include "core/links/scan.h"

namespace msgm {

// Under the same rain a quick site leads a slow one, though no water passes between them. Two
// things tell transport from that.
//
// Transport has a dead time: its hump lies clear of lag 0, or the correlation dips before it.
// `scores` are the receiver's with the sender at each of `lags`, which reach below 0.
bool has_dead_time(const VectorView& scores, Range lags, const Shape& shape);

// Transport also carries what is the sender's own. This is the sender's innovations less what the
// other zones' predict of them, just before, at and just after the same time, on the time scale of
// `shape`. A true link keeps its gain on that part. A lead from shared forcing loses it.
Vector own_part(const NodeSeries& series, const Pyramid& pyramid, const Indices& others,
                Index sender, const Shape& shape);

// Forcing varies in space, so some is left in the sender's own part. This is the standard deviation
// of the correlation that it leaves, kBackground sqrt(R width / delay). R^2 is the `shared` part of
// the sender's variance. A slow response is wide for its delay, and a pulse in transit is not.
double forcing_background(double shared, const Shape& shape);

// For each zone, an earlier one that is the same series but for noise, or -1.
Indices find_twins(const NodeSeries& series, const Pyramid& pyramid, const Workers& workers);

}  // namespace msgm

#endif
