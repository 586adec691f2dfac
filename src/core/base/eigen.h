#ifndef MSGM_CORE_BASE_EIGEN_H
#define MSGM_CORE_BASE_EIGEN_H

// R gives Eigen's folder with -I, and GCC would print megabytes of warnings about its templates.
#pragma GCC system_header

#include <Eigen/Core>

#endif
