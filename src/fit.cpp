#include "core/fit/fit.h"

#include "model_bridge.h"

namespace msgm {
namespace {

template <typename Value>
std::optional<Value> optional_of(const Rcpp::List& list, const char* name) {
  if (!list.containsElementNamed(name) || Rf_isNull(list[name])) return std::nullopt;
  return static_cast<Value>(Rcpp::as<double>(list[name]));
}

Settings settings_from(const Rcpp::List& list, Index inputs, const Rcpp::Function& tick) {
  Settings settings;
  settings.rules.nodes = {Rcpp::as<int>(list["k"]), 0, inputs};
  settings.rules.fdr = list["fdr"];
  settings.rules.prior = matrix_of(list, "prior");
  if (!Rf_isNull(list["forest"])) settings.rules.forest = from_positions(list["forest"]);
  settings.fixed_zones = list["fixed_zones"];
  settings.global_lags = optional_of<Index>(list, "p");
  settings.local_lags = optional_of<Index>(list, "q");
  settings.drivers = optional_of<Index>(list, "drivers");
  settings.lambda0 = optional_of<double>(list, "lambda0");
  settings.lambda1 = optional_of<double>(list, "lambda1");
  settings.lambda2 = optional_of<double>(list, "lambda2");
  settings.lambda3 = optional_of<double>(list, "lambda3");
  const Vector bounds = vector_of(list, "bounds");
  settings.bounds = {bounds[0], bounds[1]};
  settings.clip = list["clip"];
  settings.tolerance = list["tolerance"];
  settings.most_iterations = Rcpp::as<int>(list["max_iterations"]);
  settings.workers = r_workers(list["threads"]);
  settings.tick = [tick] { tick(); };
  return settings;
}

// From a row for each site, padded with NA.
std::vector<Indices> neighbours_from(const Rcpp::IntegerMatrix& table) {
  std::vector<Indices> neighbours(table.nrow());
  for (int j = 0; j < table.ncol(); ++j) {
    for (int i = 0; i < table.nrow(); ++i) {
      if (table(i, j) != NA_INTEGER) neighbours[i].push_back(table(i, j) - 1);
    }
  }
  return neighbours;
}

Rcpp::List tests_of(const LinkTests& tests) {
  return ListBuilder()
      .column("from", tests, [](const LinkTest& test) { return test.from + 1; })
      .column("to", tests, [](const LinkTest& test) { return test.to + 1; })
      .column("mu", tests, [](const LinkTest& test) { return test.fit.shape.centre; })
      .column("width", tests, [](const LinkTest& test) { return test.fit.shape.width; })
      .column("statistic", tests, [](const LinkTest& test) { return test.statistic; })
      .column("p_value", tests, [](const LinkTest& test) { return test.p_value; })
      .column("inflation", tests, [](const LinkTest& test) { return test.inflation; })
      .column("share", tests,
              [](const LinkTest& test) { return test.fit.correlation * test.fit.correlation; })
      .column("verdict", tests,
              [](const LinkTest& test) { return static_cast<int>(test.verdict) + 1; })
      .list();
}

Rcpp::List links_of(const Fit& fit) {
  return ListBuilder()
      .column("from", fit.links, [](const Link& link) { return link.from + 1; })
      .column("to", fit.links, [](const Link& link) { return link.to + 1; })
      .column("lambda1", fit.links, [](const Link& link) { return link.lambda; })
      .column("travel_time", fit.travel, [](const Travel& travel) { return travel.time; })
      .column("travel_se", fit.travel, [](const Travel& travel) { return travel.error; })
      .column("delay", fit.travel, [](const Travel& travel) { return travel.delay; })
      .column("spread", fit.travel, [](const Travel& travel) { return travel.spread; })
      .list();
}

Rcpp::List trace_of(const std::vector<Iteration>& trace) {
  return ListBuilder()
      .column("joint", trace, [](const Iteration& row) { return row.joint; })
      .column("weights", trace, [](const Iteration& row) { return row.weights; })
      .column("objective", trace, [](const Iteration& row) { return row.objective; })
      .list();
}

}  // namespace
}  // namespace msgm

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit(const Rcpp::NumericMatrix& z, const Rcpp::NumericMatrix& inputs,
                   const Rcpp::IntegerMatrix& segments, const Rcpp::IntegerVector& labels,
                   const Rcpp::IntegerMatrix& neighbours, const Rcpp::List& settings,
                   const Rcpp::List& start, const Rcpp::Function& tick) {
  const msgm::FitData data{msgm::view(z), msgm::view(inputs), msgm::to_ranges(segments),
                           msgm::from_positions(labels), msgm::neighbours_from(neighbours)};
  const msgm::Fit fit =
      msgm::fit_model(data, msgm::settings_from(settings, inputs.ncol(), tick),
                      start.size() > 0 ? std::optional(msgm::model_from(start)) : std::nullopt);
  return msgm::ListBuilder()
      .add("model", msgm::to_list(fit.model))
      .add("zonal", msgm::to_list(fit.zonal))
      .add("p", Rcpp::wrap(static_cast<int>(fit.global_lags)))
      .add("reach", Rcpp::wrap(static_cast<int>(fit.reach)))
      .add("links", msgm::links_of(fit))
      .add("tests", msgm::tests_of(fit.tests))
      .add("trace", msgm::trace_of(fit.trace))
      .add("driver_share", msgm::to_vector(fit.driver_share))
      .add("outlier_share", msgm::to_vector(fit.outlier_share))
      .add("drift", Rcpp::wrap(fit.drift))
      .add("lambda2", Rcpp::wrap(fit.local_weight))
      .add("converged", Rcpp::wrap(fit.converged))
      .list();
}
