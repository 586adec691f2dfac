#include "bridge.h"
#include "core/analysis/pair_delays.h"
#include "core/analysis/velocity_field.h"

// The velocity at each site, as a row of x and y. `drifts` has a row of offset x, y, velocity x, y
// and noise for each measurement. A site uses its column of `rows`, each moved by `east`, `north`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_krige_velocities(Rcpp::NumericMatrix drifts, Rcpp::IntegerMatrix rows,
                                         Rcpp::NumericMatrix east, Rcpp::NumericMatrix north,
                                         Rcpp::NumericVector reach, int threads) {
  using namespace msgm;
  const auto table = view(drifts);
  const auto x = view(east);
  const auto y = view(north);
  const auto reaches = view(reach);
  const Indices used = from_positions(rows);
  Matrix velocities(x.cols(), 2);
  r_workers(threads).for_each(x.cols(), [&](Index site) {
    std::vector<Drift> near;
    for (Index i = 0; i < x.rows(); ++i) {
      const auto row = table.row(used[site * x.rows() + i]);
      near.push_back({{row[0] + x(i, site), row[1] + y(i, site)}, {row[2], row[3]}, row[4]});
    }
    const Planar velocity = krige_velocity(near, reaches[site]);
    velocities.row(site) << velocity.real(), velocity.imag();
  });
  return to_matrix(velocities);
}

// `others` has a row of positions for each site.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pair_delays(const Rcpp::NumericMatrix& z, const Rcpp::IntegerMatrix& others,
                           int threads) {
  using namespace msgm;
  const auto [lag, correlation] =
      pair_delays(view(z), rows_of_positions(others), r_workers(threads));
  return Rcpp::List::create(Rcpp::Named("lag") = to_matrix(lag),
                            Rcpp::Named("correlation") = to_matrix(correlation));
}
