#ifndef MSGM_CORE_FIT_ESTIMATOR_H
#define MSGM_CORE_FIT_ESTIMATOR_H

#include "core/em/global_step.h"
#include "core/em/site_step.h"
#include "core/fit/initial.h"
#include "core/fit/lag_choice.h"

namespace msgm {

// The state of a fit, and the steps that the alternating loop is made of.
class Estimator {
 public:
  Estimator(const FitData& data, const Settings& settings, Index local_lags);

  // Takes over the parameters of an earlier fit with the same zones and a diagonal local graph.
  void warm_start(const Model& earlier);

  // The x-step. Returns the objective without its penalties.
  double smooth();
  // Prepares the parameter steps from the last x-step.
  void gather();
  // Tests all links. Where the outcome differs from the model's links, adopts it and returns true.
  bool search();
  // What each zone receives from earlier rows of other zones, and from the inputs.
  Matrix inflow() const;
  // Empties the zones' own kernels, for a local graph that has taken them over. The links between
  // zones then start from signals without that memory, so their kernels gain its tail.
  void forget_own_past();
  // Lets each zone draw on its own distant past, as a drifting level calls for.
  void add_long_memory();
  void update_global();
  double update_sites();
  double penalty() const { return global_penalty + local_penalty + site_step.penalty(model); }

  const FitData& data;
  const Settings& settings;
  Record record;
  SearchRules rules;
  Model model;
  Links links;
  LinkTests tests;
  Signals signals;
  std::optional<ZoneMoments> moments;
  SiteStep site_step;
  GlobalStep global_step;
  double global_penalty = 0;
  double local_penalty = 0;
  GlobalLags global_lags{1};
  // How the signals are edited for the search for links: see ZoneMoments and remove_drift().
  double clip = kInfinity;
  double drift = 0;
  bool has_patterns = false;
  // Whether the sites of a good part of the zones share more than their zone's signal, or are too
  // few to tell.
  bool has_inner_structure = false;

 private:
  void weigh_loadings();
  void add_drivers();
  void pin_scale();
  Matrix without_drift(Matrix observed) const;
  ZoneMoments moments_with(const Matrix& observed) const;
  LinkTests test_links();
  bool adopt(LinkTests outcome);
  Link link_from(const LinkTest& test) const;

  Matrix informed_;
};

}  // namespace msgm

#endif
