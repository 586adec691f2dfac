#ifndef MSGM_CORE_LINKS_LINK_SEARCH_H
#define MSGM_CORE_LINKS_LINK_SEARCH_H

#include <optional>

#include "core/links/link.h"
#include "core/links/node_series.h"

namespace msgm {

struct SearchRules {
  Range lags;  // from 0 if a link may act within a step
  double fdr = 0.05;
  Index hypotheses = 0;  // the pairs of zones among which the links are chosen
  // The log p-value at which a hump joins its regression.
  double entry = 0;
  // Links that are in the graph whatever their tests say, each with a shape to start from. No
  // others are sought between zones.
  std::optional<Links> imposed{};
};

struct Search {
  Links links;       // every candidate pair
  Matrix residuals;  // each zone's innovations, less what its links bring
};

// Adds humps to each zone one at a time, and then tests each given the rest. Links that pass
// Benjamini and Hochberg's procedure are kept, unless a path of other links or shared forcing
// could explain them.
Search search_links(const NodeSeries& series, const SearchRules& rules, const Workers& workers);

}  // namespace msgm

#endif
