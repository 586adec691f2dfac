#ifndef MSGM_CORE_EM_ZONE_MOMENTS_H
#define MSGM_CORE_EM_ZONE_MOMENTS_H

#include "core/em/links.h"
#include "core/em/signals.h"

namespace msgm {

// The expected lagged cross-products of the global graph's nodes.
//
// They are taken from signals rebuilt with edited innovations. An innovation beyond `clip` robust
// standard deviations is cut back to that size, which removes a flood and its predicted passage
// alike, and one on a row where the zone has no data is 0. The products stay block Toeplitz.
struct ZoneMoments {
  // `informed` is 1 where a latent node has data; `clip` may be infinite.
  ZoneMoments(const Model& model, const Signals& signals, const MatrixView& inputs,
              const Ranges& segments, const MatrixView& informed, double clip,
              const Workers& workers);

  Index place(Index node, Index lag) const { return node * lags + lag; }
  Indices places(Index node, Range range) const {
    return sequence(range.size(), place(node, range.begin));
  }

  Index lags;  // max_lag + 1
  Matrix gram;
  Matrix series;       // the rebuilt nodes, each segment after its past
  Matrix innovations;  // of the latent nodes, on the same rows
  Ranges rows;
  Vector observed;     // each latent node's rows with data
  Vector kept;         // the share of its innovations' squares that survives the cut
  Vector reliability;  // the share of the products' information that the data supply
};

}  // namespace msgm

#endif
