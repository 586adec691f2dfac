#ifndef MSGM_CORE_FIT_FIT_H
#define MSGM_CORE_FIT_FIT_H

#include "core/fit/settings.h"
#include "core/links/travel_time.h"

namespace msgm {

struct Iteration {
  bool joint = false;  // with links between sites
  Index weights = 0;   // counts the changes to the set of links and their penalties
  double objective = 0;
};

struct Fit {
  Model model;
  Model zonal;  // Theorem 3's first stage, with a diagonal local graph
  Nodes nodes;
  Index global_lags = 0;
  Index reach = 0;             // see GlobalLags
  Links links;                 // of the first stage
  std::vector<Travel> travel;  // for each of them
  LinkTests tests;
  std::vector<Iteration> trace;
  Vector driver_share;   // of each zone's same-time innovation variance
  Vector outlier_share;  // of each zone's innovation variance
  double drift = 0;      // see remove_drift()
  double local_weight = 0;
  bool converged = false;
};

// The alternating loop. It first fits zones and global links with each site on its own lags only,
// so that local links cannot take over what a global link explains. Then it adds the links
// between sites, and refits every weight with the set of global links fixed.
Fit fit_model(const FitData& data, const Settings& settings, const std::optional<Model>& start);

}  // namespace msgm

#endif
