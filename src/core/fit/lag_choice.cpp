#include "core/fit/lag_choice.h"

#include "core/tune.h"

namespace msgm {

Index first_local_lags(const FitData&) { return tune("Q1", 2); }
Index choose_global_lags(const FitData& data, const Settings&) {
  return std::min<Index>(tune("P", 36), data.y.rows() / 25);
}
Index choose_local_lags(const Estimator&) { return tune("Q2", 4); }

}  // namespace msgm
