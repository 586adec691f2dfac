#include "core/series/autoregression.h"
#include "core/series/correlations.h"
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
    Vector series = (draws.centred(600, 1).array() < 2 * share - 1).select(NAN, Vector::Ones(600));
    series.segment(100, 300).setOnes();
    const Ranges rows{{0, 40}, {50, 600}};
    const Ranges gaps = rows_where(series, rows, true);
    const Ranges runs = rows_where(series, rows, false);
    CHECK(total_size(gaps) + total_size(runs) == total_size(rows));
    CHECK(presence(packed(series, gaps)).sum() == 0);
    CHECK(packed(series, runs).sum() == as_real(total_size(runs)));
    for (Index i = 1; i < count(runs); ++i) CHECK(runs[i - 1].end < runs[i].begin);
  }
}

TEST_CASE("correlations are those over the rows that both series have") {
  Draws draws(6);
  for (const double share : {0.0, 0.3}) {
    const Matrix y =
        (draws.centred(90, 40).array() < 2 * share - 1).select(NAN, noise(90, 40, draws));
    const Correlations among(y, y, {});
    const Correlations with(y, y.rightCols(2), {});
    for (const Index i : {0, 33, 39}) {
      const Vector first = zeroed(y.col(i) + 0 * y.col(38));
      const Vector second = zeroed(y.col(38) + 0 * y.col(i));
      const double plain = first.dot(second) / (first.norm() * second.norm());
      CHECK(among.value(i, 38) == doctest::Approx(plain));
      CHECK(with.value(i, 0) == doctest::Approx(plain));
      CHECK(among.rows(38, i) == presence(y.col(i) + y.col(38)).sum());
    }
  }
}

TEST_CASE("short gaps are bridged by straight lines, and long ones are left") {
  Vector series(9);
  series << NAN, 1, NAN, NAN, 4, NAN, NAN, NAN, 0;
  const Vector bridged = interpolate(series, 2);
  CHECK(farthest(bridged.head(5), (Vector(5) << 1, 1, 2, 3, 4).finished()) < 1e-6);
  CHECK(presence(bridged).sum() == 6);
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
