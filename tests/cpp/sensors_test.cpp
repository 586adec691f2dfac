#include "core/sensors/faults.h"
#include "samples.h"

namespace msgm {

TEST_CASE("an offset is laid to its own sensor, and a sound record has no fault") {
  constexpr Index kRows = 1000;
  constexpr Index kSites = 5;
  Draws draws(3);
  const Vector signal = 0.6 * persisting(noise(kRows, 1, draws), 0.8);
  Matrix z = signal.replicate(1, kSites) + 0.2 * noise(kRows, kSites, draws);
  z.col(0).segment(100, 30).setConstant(NAN);
  LagGraph partners(kSites);
  for (Index site = 0; site < kSites; ++site) {
    for (Index other = 1; other < kSites; ++other)
      partners[site].push_back({(site + other) % kSites, 0, 1});
  }
  const Workers workers{1};
  const auto spells = [&] {
    return find_faults(z, Vector::Constant(kSites, NAN), {z, partners, workers}, workers).spells;
  };
  CHECK(spells().empty());

  z.col(3).segment(600, 80).array() += 2;
  const std::vector<Spell> found = spells();
  REQUIRE(found.size() == 1);
  CHECK(found[0].site == 3);
  CHECK(std::abs(found[0].rows.begin - 600) <= 3);
  CHECK(std::abs(found[0].rows.end - 680) <= 3);
}

}  // namespace msgm
