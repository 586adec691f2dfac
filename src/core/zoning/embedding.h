#ifndef MSGM_CORE_ZONING_EMBEDDING_H
#define MSGM_CORE_ZONING_EMBEDDING_H

#include "core/base/truncated.h"
#include "core/zoning/core_sites.h"

// Sites as rows of unit length.
namespace msgm::start {

// The core's sites in the leading eigenvectors of their normalised similarity graph, where each of
// `zones` well separated groups gathers at one point, whatever its size.
Matrix spectral_embedding(const Core& core, Index zones, Draws& draws, const Workers& workers);

// Every site in at most 16 dimensions, near the sites that it correlates with most: its
// correlations with the principal components of a sample.
Matrix neighbour_embedding(const Panel& panel, const Indices& sample, const Matrix& correlation,
                           Index zones, Draws& draws, const Workers& workers);

}  // namespace msgm::start

#endif
