#ifndef MSGM_CORE_SENSORS_FAULTS_H
#define MSGM_CORE_SENSORS_FAULTS_H

#include "core/sensors/expectation.h"

namespace msgm {

struct Spell {
  Index site = 0;
  Range rows;
  double evidence = 0;  // a log likelihood ratio
};

struct Faults {
  std::vector<Spell> spells;
  Matrix expected;  // of every site, by the other sites' sound readings
};

// The spells in which a sensor is stuck, or is far from what the others predict for it while they
// agree with each other. A fault also puts its neighbours off, so the clearest spells are taken
// first and replaced by their expected values. A run of the site's value in `zeros`, as a dry
// stream has, is not stuck by itself.
Faults find_faults(const MatrixView& z, const VectorView& zeros, Expectation expectation,
                   const Workers& workers);

}  // namespace msgm

#endif
