#ifndef MSGM_CORE_FIT_LAG_CHOICE_H
#define MSGM_CORE_FIT_LAG_CHOICE_H

#include "core/em/record.h"

namespace msgm {

// The longest global lag: a window that the record's length and the number of zones afford,
// widened to cover the delays at which the zones' innovations clearly correlate.
struct GlobalLags {
  GlobalLags(const MatrixView& signals, const Ranges& segments, const Workers& workers);
  explicit GlobalLags(Index given) : chosen(given) {}

  Index reach = 0;  // the longest such delay
  Index chosen = 0;
};

// The longest local lag: the shortest beyond which a sample of sites, regressed on themselves and
// their nearest neighbours, gain little by Akaike's criterion. The sites' targets are
// y - loadings * zones. Leaves the record set to the result.
Index choose_local_lags(Record& record, const Model& model, const MatrixView& zones,
                        const std::vector<Indices>& neighbours, const Workers& workers);

}  // namespace msgm

#endif
