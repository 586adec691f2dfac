#ifndef MSGM_CORE_FIT_PLAN_H
#define MSGM_CORE_FIT_PLAN_H

#include <cstdint>
#include <functional>
#include <optional>

#include "core/base/parallel.h"
#include "core/prox/kernel_prox.h"
#include "core/series/panel.h"

namespace msgm {

// What the user asks for. An empty value is to be chosen.
struct Options {
  Indices labels;  // each site's zone, or -1
  Index zones = 1;
  bool fixed_zones = false;         // whether a site may load on its own zone only
  std::vector<Indices> neighbours;  // each site's candidates for local links, nearest first
  std::optional<Index> global_lags;
  std::optional<Index> local_lags;
  std::optional<Index> drivers;
  std::optional<double> lambda0;
  std::optional<double> lambda1;
  std::optional<double> lambda2;
  std::optional<double> lambda3;
  bool paper = false;
  // Whether only its forecasts will be scored. They hardly depend on the links' travel times, nor
  // without gaps to fill on the noise that sites share, so those are left out.
  bool trial = false;
  bool forest = false;
  std::optional<std::vector<Indices>> known_links;  // the two ends of each; no others are sought
  bool within_step = false;  // whether links may act at lag 0, for which they must be acyclic
  Bounds bounds;
  double fdr = 0.05;
  double clip = kInfinity;
  double tolerance = 0;
  Index most_iterations = 0;
};

// How a fit may run.
struct Session {
  Workers workers;
  std::function<void()> tick = [] {};  // called once an iteration
  // Throws unless so many bytes more can be allocated.
  std::function<void(double)> reserve = [](double) {};
};

// Every size and mode of a fit. No later stage chooses one, and none of them depends on another
// having been given, so giving a fit its own sizes repeats it.
struct Plan {
  Options options;  // with what the modes imply of lambda0, the drivers and clipping
  Index global_lags = 1;
  Index local_lags = 0;
  Index memory = 1;       // the longest lag of a zone's own past
  bool observed = false;  // each zone is one site, and nothing is hidden but the gaps
  double bytes = 0;       // for the search for links; the model's depend on what it finds

  Range link_lags() const { return {options.within_step ? 0 : 1, global_lags + 1}; }
};

Plan plan(const Panel& panel, const Options& options, const Workers& workers);

}  // namespace msgm

#endif
