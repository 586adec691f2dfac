#include "core/fit/fit.h"

#include "core/base/tuning.h"
#include "model_bridge.h"

namespace msgm {
namespace {

template <typename Value>
std::optional<Value> optional_of(const Rcpp::List& list, const char* name) {
  if (!list.containsElementNamed(name) || Rf_isNull(list[name])) return std::nullopt;
  return static_cast<Value>(Rcpp::as<double>(list[name]));
}

Options options_from(const Rcpp::List& list) {
  Options options;
  options.labels = from_positions(list["labels"]);
  options.zones = Rcpp::as<int>(list["k"]);
  options.fixed_zones = list["fixed_zones"];
  options.neighbours = rows_of_positions(list["candidates"]);
  options.global_lags = optional_of<Index>(list, "p");
  options.local_lags = optional_of<Index>(list, "q");
  options.drivers = optional_of<Index>(list, "drivers");
  options.lambda0 = optional_of<double>(list, "lambda0");
  options.lambda1 = optional_of<double>(list, "lambda1");
  options.lambda2 = optional_of<double>(list, "lambda2");
  options.lambda3 = optional_of<double>(list, "lambda3");
  options.paper = list["paper"];
  options.trial = list["trial"];
  options.forest = list["forest"];
  if (!Rf_isNull(list["known_links"])) options.known_links = rows_of_positions(list["known_links"]);
  options.within_step = list["within_step"];
  const Vector bounds = vector_of(list, "bounds");
  options.bounds = {bounds[0], bounds[1]};
  options.fdr = list["fdr"];
  options.clip = list["clip"];
  options.tolerance = list["tolerance"];
  options.most_iterations = Rcpp::as<int>(list["max_iterations"]);
  return options;
}

Rcpp::List links_of(const Links& links) {
  return ListBuilder()
      .column("from", links, [](const Link& link) { return link.from + 1; })
      .column("to", links, [](const Link& link) { return link.to + 1; })
      .column("verdict", links, [](const Link& link) { return static_cast<int>(link.status) + 1; })
      .column("shown", links, [](const Link& link) { return link.shown; })
      .column("supported", links, [](const Link& link) { return link.supported; })
      .column("mu", links, [](const Link& link) { return link.shape.centre; })
      .column("width", links, [](const Link& link) { return link.shape.width; })
      .column("p_value", links, [](const Link& link) { return link.p_value(); })
      .column("evidence", links, [](const Link& link) { return link.evidence; })
      .column("share", links, [](const Link& link) { return link.share; })
      .column("travel_time", links, [](const Link& link) { return link.travel.time; })
      .column("travel_se", links, [](const Link& link) { return link.travel.error; })
      .column("delay", links, [](const Link& link) { return link.travel.delay; })
      .column("spread", links, [](const Link& link) { return link.travel.spread; })
      .list();
}

Rcpp::List plan_of(const Plan& plan) {
  return ListBuilder()
      .add("p", Rcpp::wrap(static_cast<int>(plan.global_lags)))
      .add("q", Rcpp::wrap(static_cast<int>(plan.local_lags)))
      .add("longest", Rcpp::wrap(static_cast<int>(plan.options.paper ? tuning::kPaperDelay
                                                                     : tuning::kLongestDelay)))
      .add("observed", Rcpp::wrap(plan.observed))
      .add("drift", Rcpp::wrap(plan.options.paper ? 0 : 1 / tuning::kSlowForcing))
      .add("lambda0", plan.options.lambda0 ? Rcpp::wrap(*plan.options.lambda0) : R_NilValue)
      .list();
}

}  // namespace
}  // namespace msgm

// `record` is as from prepare_record(), with the sites' `positions` and `magnitudes`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::List& record, const Rcpp::List& options, const Rcpp::Function& tick,
                   const Rcpp::Function& reserve) {
  using namespace msgm;
  const auto part = [&](const char* name) {
    return view(Rcpp::as<Rcpp::NumericMatrix>(record[name]));
  };
  const Panel panel{part("z"),          to_ranges(record["segments"]),
                    part("moving"),     part("positions"),
                    part("magnitudes"), vector_of(record, "cycles")};
  const Session session{r_workers(options["threads"]), [&] { tick(); },
                        [&](double bytes) { reserve(bytes); }};
  const Fit fit = fit_model(panel, options_from(options), session);
  const Finished& finished = fit.trained.finished;
  return ListBuilder()
      .add("plan", plan_of(fit.plan))
      .add("links", links_of(fit.structure.links))
      .add("outlier_share", to_vector(fit.structure.clipped))
      .add("twin", to_positions(fit.structure.twin))
      .add("model", to_list(finished.model))
      .add("damping", to_vector(Eigen::Vector2d(finished.global_damping, finished.local_damping)))
      .add("objective", Rcpp::wrap(fit.trained.objectives))
      .add("first_stage", Rcpp::wrap(static_cast<int>(fit.trained.first_stage)))
      .add("converged", Rcpp::wrap(fit.trained.converged))
      .list();
}
