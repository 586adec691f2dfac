#ifndef MSGM_CORE_TUNE_H
#define MSGM_CORE_TUNE_H

#include <cstdlib>

namespace msgm {

inline double tune(const char* name, double value) {
  const char* s = std::getenv(name);
  return s ? std::atof(s) : value;
}

}  // namespace msgm

#endif
