#ifndef MSGM_CORE_ANALYSIS_FALL_BACK_H
#define MSGM_CORE_ANALYSIS_FALL_BACK_H

#include <cmath>

#include "core/base/types.h"

namespace msgm {

// Rolling forecasts so many steps ahead: a row for each origin, which is the number of rows of `y`
// that it uses. `y` has NaN in its gaps.
struct Rolling {
  MatrixView y;
  MatrixView forecasts;
  Index first_origin = 0;
  Index step = 1;

  // Of the forecast in row `run`; NaN unless the site was read at its origin and at its target.
  double error(Index run, Index site) const {
    const Index origin = first_origin + run;
    if (run < 0 || origin < 1 || origin + step > y.rows()) return NAN;
    return y(origin + step - 1, site) - forecasts(run, site) + 0 * y(origin - 1, site);
  }
};

// The origins whose errors a review reads: at most `most`, and fewer where many sites share it.
Index review_window(Index sites, Index most);

struct FallenBack {
  Matrix means;
  Matrix shares;
};

// Moves each forecast a share of the way to its anchor: the site's last reading, plus any `shifts`,
// which are shaped like the forecasts or are empty.
//
// The share is the slope of the latest known errors on (anchor - forecast), in the site and in all
// sites together, less a margin for chance. So it is 0 while the model does as well as the anchor.
// After a change in `z`, the record without its cycles, far beyond the root mean square `changes`,
// the model is followed only as far as Huber's weight for that change. In a gap the share fades
// with the reading's age.
FallenBack fall_back(const Rolling& rolling, const MatrixView& shifts, const MatrixView& z,
                     const VectorView& changes);

}  // namespace msgm

#endif
