#ifndef MSGM_CORE_SENSORS_PLACES_H
#define MSGM_CORE_SENSORS_PLACES_H

#include "core/analysis/velocity_field.h"
#include "core/base/parallel.h"

// Ordinary kriging in space and time, of a field that partly stands and partly moves with the flow.
// For values h apart in space and s in time, at a velocity v, the covariance is
//
//   (1 - m) exp(-|h| / L - |s| / T)  +  m exp(-sqrt(|h - v s|^2 / L'^2 + s^2 / T'^2)),
//
// and at one site also that of its own level and its noise. These seven parameters minimise the
// error at sites that are left out in turn.

namespace msgm {

// A place, with the sites around it from the nearest on.
struct Place {
  Indices sites;
  std::vector<Planar> offsets;
  Planar velocity;
  Index own = -1;  // the site that is there, if it is one that is left out
};

struct Kriged {
  Matrix values;   // row x place
  Vector errors;   // each place's usual standard error
  Vector factors;  // on those in each row, from the errors at the sites that were left out
};

// `filled` is `y` without its gaps.
Kriged krige_places(const MatrixView& y, const MatrixView& filled,
                    const std::vector<Place>& left_out, const std::vector<Place>& wanted,
                    const Workers& workers);

}  // namespace msgm

#endif
