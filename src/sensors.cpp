#include "core/sensors/faults.h"
#include "core/sensors/places.h"
#include "core/series/gaps.h"
#include "model_bridge.h"

namespace msgm {
namespace {

// `sites` and `lags` have a row for each site, padded with NA.
Expectation expectation_of(const Rcpp::NumericMatrix& z, const Rcpp::List& partners,
                           const Workers& workers) {
  const Rcpp::IntegerMatrix sites = partners["sites"];
  const Rcpp::IntegerMatrix lags = partners["lags"];
  LagGraph graph(z.ncol());
  for (int site = 0; site < z.ncol(); ++site) {
    for (int j = 0; j < sites.ncol(); ++j) {
      if (sites(site, j) != NA_INTEGER)
        graph[site].push_back({sites(site, j) - 1, lags(site, j), 0});
    }
  }
  return {view(z), graph, workers};
}

// `sites`, `east` and `north` have a row for each place, and `velocity` a row of x and y.
std::vector<Place> places_from(const Rcpp::List& list) {
  const std::vector<Indices> sites = rows_of_positions(list["sites"]);
  const Indices own = from_positions(list["own"]);
  const Matrix east = matrix_of(list, "east");
  const Matrix north = matrix_of(list, "north");
  const Matrix velocity = matrix_of(list, "velocity");
  std::vector<Place> places;
  for (Index i = 0; i < count(sites); ++i) {
    Place& place =
        places.emplace_back(Place{sites[i], {}, {velocity(i, 0), velocity(i, 1)}, own[i]});
    for (Index j = 0; j < count(sites[i]); ++j) place.offsets.emplace_back(east(i, j), north(i, j));
  }
  return places;
}

}  // namespace
}  // namespace msgm

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_faults(const Rcpp::NumericMatrix& z, const Rcpp::NumericVector& zeros,
                           const Rcpp::List& partners, int threads) {
  using namespace msgm;
  const Workers workers = r_workers(threads);
  const Faults faults =
      find_faults(view(z), view(zeros), expectation_of(z, partners, workers), workers);
  return ListBuilder()
      .column("site", faults.spells, [](const Spell& spell) { return spell.site + 1; })
      .column("first", faults.spells, [](const Spell& spell) { return spell.rows.begin + 1; })
      .column("last", faults.spells, [](const Spell& spell) { return spell.rows.end; })
      .column("evidence", faults.spells, [](const Spell& spell) { return spell.evidence; })
      .add("expected", to_matrix(faults.expected))
      .list();
}

// For each site, the variance of what the others leave of it, and the covariance of that at lag 1.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_unexplained(const Rcpp::NumericMatrix& z, const Rcpp::List& partners,
                                    int threads) {
  using namespace msgm;
  const Workers workers = r_workers(threads);
  const MatrixView values = view(z);
  const Expectation expectation = expectation_of(z, partners, workers);
  const Index rows = values.rows();
  Matrix moments(values.cols(), 2);
  workers.for_each(values.cols(), [&](Index site) {
    const Vector seen = presence(values.col(site));
    double freedom = 1;
    const Vector left =
        (seen.array() > 0).select(values.col(site) - expectation.of(site, seen, &freedom), 0);
    moments.row(site) << left.squaredNorm() / seen.sum() / (freedom * freedom),
        left.head(rows - 1).dot(left.tail(rows - 1)) / seen.head(rows - 1).dot(seen.tail(rows - 1));
  });
  return to_matrix(moments);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_krige_places(const Rcpp::NumericMatrix& y, const Rcpp::NumericMatrix& filled,
                            const Rcpp::List& left_out, const Rcpp::List& wanted, int threads) {
  using namespace msgm;
  const Kriged kriged = krige_places(view(y), view(filled), places_from(left_out),
                                     places_from(wanted), r_workers(threads));
  return ListBuilder()
      .add("values", to_matrix(kriged.values))
      .add("errors", to_vector(kriged.errors))
      .add("factors", to_vector(kriged.factors))
      .list();
}
