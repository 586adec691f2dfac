#ifndef MSGM_CORE_ANALYSIS_SITE_SWEEP_H
#define MSGM_CORE_ANALYSIS_SITE_SWEEP_H

#include "core/base/operator.h"
#include "core/model/model.h"

namespace msgm {

// The local recursion as a triangular solve, and its transpose. A path has a column for each row
// of the record, and its first `local_lags` columns are the start.
class SiteSweep {
 public:
  SiteSweep(const Model& model, Workers workers);

  void forward(Matrix& path) const;
  void backward(Matrix& path) const;

 private:
  Index lags_;
  Workers workers_;
  // A weight's place is counted from the oldest column that the lags reach.
  Operator dense_;  // place x site, unless the graph is sparse
  std::vector<int> places_;
  std::vector<double> weights_;
  Indices firsts_;  // of each site's weights
};

}  // namespace msgm

#endif
