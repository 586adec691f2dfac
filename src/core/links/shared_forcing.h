#ifndef MSGM_CORE_LINKS_SHARED_FORCING_H
#define MSGM_CORE_LINKS_SHARED_FORCING_H

#include "core/links/link.h"
#include "core/links/node_series.h"

namespace msgm {

// Under the same rain a quick site leads a slow one, though no water passes between them. Two
// things tell transport from that.
//
// Transport has a dead time: its hump lies clear of lag 0, or the correlation dips before it.
// `scores` are the receiver's with the sender at each of `lags`, which reach below 0.
bool has_dead_time(const VectorView& scores, Range lags, const Shape& shape);

// Transport also carries what is the sender's own. This is the sender's innovations less what the
// other zones' predict of them, just before, at and just after the same time, on the time scale of
// the link. A true link shows on that part too, and a lead from shared forcing does not.
Vector own_part(const NodeSeries& series, const Link& link);

// Forcing varies in space, so some is left in the sender's own part. This is the standard deviation
// of the correlation that it leaves, kBackground sqrt(R width / delay). R^2 is the `shared` part of
// the sender's variance. A slow response is wide for its delay, and a pulse in transit is not.
double forcing_background(double shared, const Shape& shape);

}  // namespace msgm

#endif
