#ifndef MSGM_CORE_FIT_LAG_CHOICE_H
#define MSGM_CORE_FIT_LAG_CHOICE_H

#include "core/fit/estimator.h"

namespace msgm {

Index first_local_lags(const FitData& data);
Index choose_global_lags(const FitData& data, const Settings& settings);
Index choose_local_lags(const Estimator& state);

}  // namespace msgm

#endif
