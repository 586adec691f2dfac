#include "core/series/autoregression.h"
#include "core/series/cycles.h"
#include "core/series/regression.h"
#include "core/series/robust.h"
#include "samples.h"

namespace msgm {

TEST_CASE("every kind of lagged product equals the plain sum") {
  Draws draws(1);
  const Matrix series = noise(203, 3, draws);
  const Ranges rows{{2, 77}, {90, 203}};
  Regressors regressors;
  append_lags(regressors, series, {2, 0}, {0, 3});
  Matrix plain = Matrix::Zero(6, 6);
  for (const auto [first, end] : rows) {
    for (Index t = first; t < end; ++t) {
      Vector row(6);
      row << series.col(2).segment(t - 2, 3).reverse(), series.col(0).segment(t - 2, 3).reverse();
      plain += row.lazyProduct(row.transpose());
    }
  }
  CHECK(farthest(sum_products(regressors, regressors, rows), plain) < 1e-10);
  CHECK(farthest(gathered_products(regressors, rows), plain) < 1e-10);
  CHECK(farthest(LaggedProducts(series, rows, 2, {{0, 2}, {1}, {2, 0}}, {}).gram({2, 0}), plain) <
        1e-10);
}

TEST_CASE("gaps and observed runs divide any series between them") {
  Draws draws(2);
  for (const double share : {0.0, 0.1, 0.9, 1.0}) {
    const Vector series =
        (draws.centred(100, 1).array() < 2 * share - 1).select(NAN, Vector::Ones(100));
    const Ranges rows{{0, 40}, {50, 100}};
    const Ranges gaps = rows_where(series, rows, true);
    const Vector seen =
        indicator(rows, 100).cwiseProduct(Vector(series.array().isNaN().select(0, series)));
    CHECK(indicator(rows_where(series, rows, false), 100) == seen);
    CHECK(indicator(without(rows, gaps), 100) == seen);
  }
}

TEST_CASE("persistence is found through sensor noise, spikes and sparse reading") {
  Draws draws(3);
  Vector series = persisting(noise(20000, 1, draws), 0.9) + noise(20000, 1, draws);
  series[500] = 1e4;
  CHECK(FirstOrder(series).persistence() == doctest::Approx(0.9).epsilon(0.02));
  for (Index t = 0; t < series.size(); ++t) series[t] = t % 3 == 0 ? series[t] : NAN;
  CHECK(FirstOrder(series).persistence() == doctest::Approx(0.9).epsilon(0.02));
}

TEST_CASE("winsorising cuts a spike back, and without a limit cuts nothing") {
  Draws draws(4);
  Vector values = noise(5000, 1, draws);
  values[7] = -1000;
  Vector whole = values;
  CHECK(winsorise(whole, 5000, kInfinity) == 1);
  CHECK(whole == values);
  CHECK(winsorise(values, 5000, 3) < 0.01);
  CHECK(values[7] == doctest::Approx(-3).epsilon(0.05));
}

TEST_CASE("a cycle is found to a small part of a turn, and removed around gaps") {
  Draws draws(5);
  const Matrix rest = noise(1000, 2, draws);
  Matrix y = rest;
  for (Index t = 0; t < y.rows(); ++t) y(t, 1) += 3 * std::sin(2 * M_PI * as_real(t) / 12.42 + 1);
  y.col(1).segment(100, 150).setConstant(NAN);
  const Vector frequencies = find_cycles(y, {});
  REQUIRE(frequencies.size() == 1);
  CHECK(std::abs(frequencies[0] - 1 / 12.42) * 1000 < 0.02);
  remove_cycles(frequencies, y, {});
  CHECK(farthest(y.bottomRows(750), rest.bottomRows(750)) < 0.3);
  CHECK(std::isnan(y(100, 1)));
  CHECK(find_cycles(rest, {}).size() == 0);
}

}  // namespace msgm
