#ifndef MSGM_CORE_RESPONSES_RESPONSE_SEARCH_H
#define MSGM_CORE_RESPONSES_RESPONSE_SEARCH_H

#include "core/responses/input_scan.h"

namespace msgm {

struct ResponseRules {
  std::vector<Permits> permits;  // for each site
  // Whether the permitted pairs are selected at `fdr`. Otherwise each is fitted, unless its gain
  // would have the wrong sign.
  bool selects = true;
  double fdr = 0.05;
  bool recharge = true;  // whether a soil store is tried
};

// Fits each column of `y`, which has the `rows` of the inputs, beside its cycles' `waves`.
//
// Parts join one at a time, each if its likelihood ratio passes, and an input leaves again if the
// others come to explain it. An input may have a second part of the same sign, as for quick and
// slow paths. Benjamini and Hochberg's procedure then runs over all permitted pairs.
std::vector<SiteResponse> fit_responses(const MatrixView& y, const MatrixView& waves,
                                        const Inputs& inputs, Range rows,
                                        const ResponseRules& rules, const Workers& workers);

}  // namespace msgm

#endif
