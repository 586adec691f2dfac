#ifndef MSGM_CORE_LINKS_LINK_SEARCH_H
#define MSGM_CORE_LINKS_LINK_SEARCH_H

#include <optional>

#include "core/links/shape_search.h"

namespace msgm {

// The evidence for one transport or input link, given the others into the same zone.
struct LinkTest {
  enum class Verdict : std::uint8_t { insignificant, indirect, kept };
  Index from = 0;
  Index to = 0;
  Range lags;  // those searched
  ShapeFit fit;
  double statistic = 0;  // the likelihood ratio
  double p_value = 1;
  double inflation = 1;  // of variances, where bursts in the two nodes coincide
  double squares = 0;    // the zone's residual ones without this link
  Verdict verdict = Verdict::insignificant;
};
using LinkTests = std::vector<LinkTest>;

struct SearchRules {
  Nodes nodes;
  Index own_lags = 0;
  // With a forest, each zone's only candidate is the zone it drains into (-1 for none), and its
  // kernel starts at lag 0. Otherwise every pair is a candidate, from lag 1.
  std::optional<Indices> forest;
  Matrix prior;  // to x from: weights on the zone pairs' p-values, of mean 1; or empty
  double fdr = 0.05;
  bool inputs_only = false;
};

// Adds links to each zone one at a time, each with its best Gaussian shape, and then tests every
// candidate given the rest. `links` are those of the model that the moments came from. The
// moments' nodes are followed by the zones' patterns, which belong to `pattern_zones`.
LinkTests search_links(const ZoneMoments& moments, const Links& links, const SearchRules& rules,
                       const Indices& pattern_zones, const Workers& workers);

}  // namespace msgm

#endif
