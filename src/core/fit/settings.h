#ifndef MSGM_CORE_FIT_SETTINGS_H
#define MSGM_CORE_FIT_SETTINGS_H

#include <optional>
#include <string>

#include "core/links/link_search.h"
#include "core/prox/kernel_prox.h"

namespace msgm {

// What is fitted.
struct FitData {
  MatrixView y;                     // standardised, NaN for gaps
  MatrixView inputs;                // standardised, without gaps
  Ranges segments;                  // no lag reaches from one into another
  Indices labels;                   // each site's starting zone, or -1
  std::vector<Indices> neighbours;  // each site's candidates for local links, nearest first
};

struct Settings {
  SearchRules rules;  // with no drivers yet
  bool fixed_zones = false;
  std::optional<Index> global_lags;
  std::optional<Index> local_lags;
  std::optional<Index> drivers;
  // The objective's weights. With lambda0 the variances are fixed and the loop is least squares.
  std::optional<double> lambda0;
  std::optional<double> lambda1;
  std::optional<double> lambda2;
  std::optional<double> lambda3;
  Bounds bounds;
  double clip = 3;
  double tolerance = 1e-3;
  Index most_iterations = 100;
  Workers workers;
  std::function<void()> tick = [] {};  // called once an iteration

  bool least_squares() const { return lambda0.has_value(); }
};

}  // namespace msgm

#endif
