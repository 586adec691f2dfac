#include "model_bridge.h"

#include <limits>

namespace msgm {

namespace {

constexpr Index kAny = std::numeric_limits<int>::max();

LagGraph graph_from(const Rcpp::List& terms, Index size, Index sources, Range lags) {
  const Indices from = from_positions(terms["from"]);
  const Indices to = from_positions(terms["to"]);
  const Rcpp::IntegerVector lag = terms["lag"];
  const Rcpp::NumericVector weight = terms["weight"];
  require_whole(count(from) == weight.size() && count(to) == weight.size() &&
                lag.size() == weight.size());
  LagGraph graph(size);
  for (Index i = 0; i < weight.size(); ++i) {
    require_whole(to[i] >= 0 && to[i] < size && from[i] >= 0 && from[i] < sources &&
                  lag[i] >= lags.begin && lag[i] < lags.end);
    graph[to[i]].push_back({from[i], lag[i], weight[i]});
  }
  return graph;
}

Rcpp::List terms_of(const LagGraph& graph) {
  Index size = 0;
  for (const Equation& equation : graph) size += count(equation);
  Rcpp::IntegerVector from(size);
  Rcpp::IntegerVector to(size);
  Rcpp::IntegerVector lag(size);
  Rcpp::NumericVector weight(size);
  for (Index target = 0, i = 0; target < count(graph); ++target) {
    for (const Term& term : graph[target]) {
      from[i] = static_cast<int>(term.from + 1);
      to[i] = static_cast<int>(target + 1);
      lag[i] = static_cast<int>(term.lag);
      weight[i++] = term.weight;
    }
  }
  return ListBuilder().add("from", from).add("to", to).add("lag", lag).add("weight", weight).list();
}

}  // namespace

void require_whole(bool holds) {
  if (!holds) Rcpp::stop("The fit is damaged: the parts of its model do not match.");
}

ListBuilder& ListBuilder::add(const std::string& name, SEXP value) {
  list_.push_back(Rcpp::RObject(value), name);
  return *this;
}

Model model_from(const Rcpp::List& list) {
  Model model;
  model.loadings = matrix_of(list, "loadings");
  model.zone_noise = matrix_of(list, "zone_noise");
  model.site_noise = vector_of(list, "site_noise");
  model.persistence = vector_of(list, "persistence");
  model.local_lags = Rcpp::as<int>(list["local_lags"]);
  const Index sites = model.loadings.rows();
  const Index zones = model.loadings.cols();
  require_whole(model.zone_noise.rows() == zones && model.zone_noise.cols() == zones &&
                model.local_lags >= 0 && model.site_noise.size() == sites &&
                model.persistence.size() == sites);
  model.global = graph_from(list["global"], zones, zones, {0, kAny});
  model.forcing = graph_from(list["forcing"], zones, kAny, {0, kAny});
  model.local = graph_from(list["local"], sites, sites, {1, model.local_lags + 1});
  model.same_time = graph_from(list["same_time"], sites, sites, {0, 1});
  return model;
}

Rcpp::List to_list(const Model& model) {
  return ListBuilder()
      .add("global", terms_of(model.global))
      .add("forcing", terms_of(model.forcing))
      .add("zone_noise", to_matrix(model.zone_noise))
      .add("local", terms_of(model.local))
      .add("same_time", terms_of(model.same_time))
      .add("loadings", to_matrix(model.loadings))
      .add("site_noise", to_vector(model.site_noise))
      .add("persistence", to_vector(model.persistence))
      .add("local_lags", Rcpp::wrap(static_cast<int>(model.local_lags)))
      .list();
}

}  // namespace msgm
