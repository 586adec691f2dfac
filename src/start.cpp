#include "core/zoning/zoning.h"

#include "bridge.h"
#include "core/base/truncated.h"

namespace {

const char* name_of(msgm::CountRule rule) {
  using Rule = msgm::CountRule;
  switch (rule) {
    case Rule::kUnrelated:
      return "unrelated";
    case Rule::kGap:
      return "gap";
    case Rule::kLevel:
      return "level";
    case Rule::kLimit:
      return "limit";
    default:
      return "given";
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_start_zones(const Rcpp::NumericMatrix& z, const Rcpp::IntegerMatrix& segments, int k,
                           bool random, bool embeds, int seed, int threads) {
  const msgm::Zoning found = msgm::find_zones(msgm::view(z), msgm::to_ranges(segments), k, random,
                                              embeds, msgm::Draws(seed), msgm::r_workers(threads));
  return Rcpp::List::create(Rcpp::Named("zone") = msgm::to_positions(found.zone),
                            Rcpp::Named("initial") = msgm::to_positions(found.initial),
                            Rcpp::Named("k") = static_cast<int>(found.count.zones),
                            Rcpp::Named("rule") = name_of(found.count.rule),
                            Rcpp::Named("within") = found.count.within,
                            Rcpp::Named("between") = found.count.between,
                            Rcpp::Named("embedding") = msgm::to_matrix(found.embedding));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_leading_eigen(const Rcpp::NumericMatrix& matrix, int rank, int seed) {
  msgm::Draws draws(seed);
  const msgm::Spectrum found = msgm::leading_eigen(msgm::view(matrix), rank, draws, {});
  return Rcpp::List::create(Rcpp::Named("values") = msgm::to_vector(found.values),
                            Rcpp::Named("vectors") = msgm::to_matrix(found.vectors));
}
