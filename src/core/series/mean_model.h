#ifndef MSGM_CORE_SERIES_MEAN_MODEL_H
#define MSGM_CORE_SERIES_MEAN_MODEL_H

#include "core/base/parallel.h"

namespace msgm {

// Each site's level and size, over the values that are not NaN.
struct SiteSummary {
  Vector observed;
  Vector centre;
  Vector scale;  // the standard deviation; 0 for a constant site
  // A hash of the site's first rises and falls: an arbitrary order for the sites that neither their
  // names, their units nor later rows change.
  Vector key;
};
SiteSummary summarise_sites(const MatrixView& values, const Workers& workers);

// out = (values[, columns] - centre) / scale - waves * amplitudes
void standardise(const MatrixView& values, const Indices& columns, const VectorView& centre,
                 const VectorView& scale, const MatrixView& waves, const MatrixView& amplitudes,
                 MatrixSpan out, const Workers& workers);

// Each standardised site's amplitude on each wave, after its straight-line trend, and the variance
// of that amplitude as judged from how it differs between `batches` of whole cycles. Wave x site.
struct Amplitudes {
  Matrix values;
  Matrix variances;
};
Amplitudes fit_waves(const MatrixView& values, const Indices& columns, const VectorView& centre,
                     const VectorView& scale, const MatrixView& waves, const Ranges& batches,
                     const Workers& workers);

}  // namespace msgm

#endif
