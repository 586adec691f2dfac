#include "core/responses/allocation.h"
#include "core/responses/pair_response.h"
#include "core/responses/response_search.h"
#include "model_bridge.h"

// A site's response as plain R data: see R/responses.R.

namespace msgm {
namespace {

Rcpp::List to_list(const SiteResponse& response) {
  const Parts& parts = response.parts;
  ListBuilder list;
  list.column("input", parts, [](const Part& part) { return part.input + 1; })
      .column("mean", parts, [](const Part& part) { return part.gamma.mean; })
      .column("shape", parts, [](const Part& part) { return part.gamma.shape; })
      .column("dead", parts, [](const Part& part) { return part.gamma.dead; })
      .column("gain", parts, [](const Part& part) { return part.gain; })
      .column("p_value", parts, [](const Part& part) { return part.p_value; })
      .add("start", to_vector(response.start))
      .add("covariance", to_matrix(response.covariance))
      .add("persistence", Rcpp::wrap(response.persistence));
  if (const auto& soil = response.soil) {
    list.add("soil",
             Rcpp::NumericVector::create(
                 Rcpp::Named("rain") = as_real(soil->rain + 1),
                 Rcpp::Named("evaporation") = as_real(soil->evaporation + 1),
                 Rcpp::Named("capacity") = soil->capacity, Rcpp::Named("demand") = soil->demand,
                 Rcpp::Named("centre") = soil->centre));
  }
  return list.list();
}

SiteResponse response_from(const Rcpp::List& list, Index inputs) {
  SiteResponse response{
      {}, {}, vector_of(list, "start"), matrix_of(list, "covariance"), list["persistence"]};
  const auto input_of = [&](double position) {
    require_whole(position >= 1 && position <= as_real(inputs));
    return static_cast<Index>(position) - 1;
  };
  const Vector input = vector_of(list, "input");
  const Vector mean = vector_of(list, "mean");
  const Vector shape = vector_of(list, "shape");
  const Vector dead = vector_of(list, "dead");
  const Vector gain = vector_of(list, "gain");
  require_whole(dead.size() == input.size() && (dead.array() >= 0 && dead.array() < 1e6).all());
  require_whole(
      mean.size() == input.size() && shape.size() == input.size() && gain.size() == input.size() &&
      response.covariance.cols() == GammaKernel::kTerms * input.size() &&
      response.covariance.rows() == response.covariance.cols() &&
      (mean.array() > 0 && mean.array() < 1e9 && shape.array() > 0.1 && shape.array() < 1e3).all());
  for (Index i = 0; i < input.size(); ++i)
    response.parts.push_back(
        {input_of(input[i]), {mean[i], shape[i], static_cast<Index>(dead[i])}, gain[i]});
  if (list.containsElementNamed("soil")) {
    const Vector soil = vector_of(list, "soil");
    require_whole(soil.size() == 5);
    response.soil = {input_of(soil[0]), input_of(soil[1]), soil[2], soil[3], soil[4]};
  }
  return response;
}

// The inputs' `values` and their `centre`, with the rows from `first` to `last`.
struct Forced {
  Forced(const Rcpp::NumericMatrix& values, const Rcpp::NumericVector& centre, int first, int last)
      : inputs((require_whole(centre.size() == values.ncol() && first >= 1 && first <= last + 1 &&
                              last <= values.nrow()),
                view(values)),
               view(centre)),
        rows{first - 1, last} {}

  Inputs inputs;
  Range rows;
};

}  // namespace
}  // namespace msgm

// `y` has the last rows of the inputs. `signs` is input x site: NA where the input may not act.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_responses(const Rcpp::NumericMatrix& y, const Rcpp::NumericMatrix& waves,
                             const Rcpp::NumericMatrix& values, const Rcpp::NumericVector& centre,
                             const Rcpp::NumericMatrix& signs, const Rcpp::List& options) {
  using namespace msgm;
  const Forced forced(values, centre, values.nrow() - y.nrow() + 1, values.nrow());
  ResponseRules rules{std::vector<Permits>(y.ncol()), options["selects"], options["fdr"],
                      options["recharge"]};
  for (int site = 0; site < y.ncol(); ++site) {
    for (int input = 0; input < values.ncol(); ++input) {
      if (!std::isnan(signs(input, site)))
        rules.permits[site].push_back({input, signs(input, site)});
    }
  }
  std::vector<SiteResponse> responses = fit_responses(
      view(y), view(waves), forced.inputs, forced.rows, rules, r_workers(options["threads"]));
  if (Rcpp::as<bool>(options["conserve"])) allocate_gains(responses, values.ncol());
  Rcpp::List list(responses.size());
  for (Index site = 0; site < count(responses); ++site) list[site] = to_list(responses[site]);
  return list;
}

// How many earlier rows of the inputs matter to a response.
// [[Rcpp::export(rng = false)]]
double cpp_response_reach(const Rcpp::List& response, const Rcpp::NumericVector& centre) {
  return msgm::reach(msgm::response_from(response, centre.size()), msgm::view(centre));
}

// For each response: with `apart`, a column for each part and for the start, and else their sum.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_effects(const Rcpp::List& responses, const Rcpp::NumericMatrix& values,
                       const Rcpp::NumericVector& centre, int first, int last, bool apart) {
  using namespace msgm;
  const Forced forced(values, centre, first, last);
  Rcpp::List list(responses.size());
  for (Index site = 0; site < responses.size(); ++site) {
    const Matrix columns =
        effects(response_from(responses[site], values.ncol()), forced.inputs, forced.rows);
    list[site] = to_matrix(apart ? columns : Matrix(columns.rowwise().sum()));
  }
  return list;
}

// Row x response. `observed` says for each whether its site has a value in the row before `first`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_effect_variances(const Rcpp::List& responses,
                                         const Rcpp::NumericMatrix& values,
                                         const Rcpp::NumericVector& centre, int first, int last,
                                         const Rcpp::LogicalVector& observed) {
  using namespace msgm;
  require_whole(first > 1 && observed.size() == responses.size());
  const Forced forced(values, centre, first, last);
  Rcpp::NumericMatrix variances(last - first + 1, static_cast<int>(responses.size()));
  for (Index site = 0; site < responses.size(); ++site) {
    view(variances).col(site) = effect_variances(response_from(responses[site], values.ncol()),
                                                 forced.inputs, forced.rows, observed[site] == 1);
  }
  return variances;
}

// The `pulse`'s response at each lag, and the standard errors of its sum up to each lag and of its
// mean lag.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pair_response(const Rcpp::List& response, const Rcpp::NumericMatrix& values,
                             int input) {
  using namespace msgm;
  const PairResponse pair(response_from(response, values.ncol()), view(values), input - 1);
  const Vector lags = Vector::LinSpaced(pair.pulse.size(), 0, as_real(pair.pulse.size() - 1));
  const double gain = pair.pulse.sum();
  return ListBuilder()
      .add("pulse", to_vector(pair.pulse))
      .add("step_se", to_vector(pair.step_errors()))
      .add("delay_se",
           Rcpp::wrap(pair.error_of((lags.array() - lags.dot(pair.pulse) / gain) / gain)))
      .list();
}
