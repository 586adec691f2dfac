#include "core/sensors/faults.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/regression.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

constexpr int kRounds = 8;
constexpr Index kBlockRows = 50;
constexpr double kMeanOverMedian = 1.18;  // of the size of a Gaussian

// The sizes of one site's residuals, and their usual size in the rows that are still trusted. Past
// two standard deviations, as in a flood, an error counts in proportion to the expected value.
struct Check {
  void update(const VectorView& readings, const VectorView& expected) {
    sizes = readings.array().isNaN().select(
        0, (readings - expected).array().abs() / (expected.array().abs() / 2).max(1));
    std::vector<double> seen;
    for (Index t = 0; t < sizes.size(); t += 1 + sizes.size() / 2000) {
      if (trusted[t] > 0) seen.push_back(sizes[t]);
    }
    usual = std::max(seen.empty() ? 1 : kMeanOverMedian * quantile(seen, 0.5),
                     tuning::kLeastFault / tuning::kFaultRatio);
  }

  Vector trusted;
  Vector sizes;
  double usual = 1;
  bool stale = true;
  bool open = true;  // whether it may still have a spell
};

// How much larger than usual the residuals of all sites are around each row, and at least 1.
Vector unrest(const std::vector<Check>& checks) {
  Matrix sums = Matrix::Zero(checks[0].sizes.size(), 2);
  for (const Check& check : checks) {
    sums.col(0) +=
        (check.sizes / check.usual).cwiseMin(tuning::kFaultRatio).cwiseProduct(check.trusted);
    sums.col(1) += check.trusted;
  }
  // A few sites, of which one may be the fault, are joined by calm ones.
  return ((sums.col(0).array() + tuning::kFaultRatio) / (sums.col(1).array() + tuning::kFaultRatio))
      .max(1);
}

// The run with the greatest log likelihood ratio of two Laplace distributions, by Kadane's scan.
Spell worst_spell(Index site, const Check& check, const Vector& unrest) {
  const Vector scores =
      check.trusted.array() *
      ((check.sizes.array() / (check.usual * unrest.array())).min(2 * tuning::kFaultRatio) *
           (1 - 1 / tuning::kFaultRatio) -
       std::log(tuning::kFaultRatio));
  Spell worst{site, {}, 0};
  double sum = 0;
  for (Index t = 0, first = 0; t < scores.size(); ++t) {
    sum += scores[t];
    if (sum <= 0) sum = 0, first = t + 1;
    if (sum > worst.evidence) worst = {site, {first, t + 1}, sum};
  }
  return worst;
}

// A fault bends the site's own regression, so the worst spell is sought again without its rows.
// With m its residuals' mean size over the usual, its evidence is then  rows (m - 1 - log m),  over
// the factor by which autocorrelation raises the variance of such a sum.
Spell weigh_spell(Index site, Check check, const Vector& unrest, const VectorView& readings,
                  const Expectation& expectation) {
  Spell spell = worst_spell(site, check, unrest);
  if (spell.evidence < tuning::kFaultEvidence / 2) return {site, {}, 0};
  const Vector all = check.trusted;
  check.trusted.segment(spell.rows.begin, spell.rows.size()).setZero();
  check.update(readings, expectation.of(site, check.trusted));
  check.trusted = all;
  spell = worst_spell(site, check, unrest);
  const Eigen::ArrayXd sizes =
      (check.sizes.array() / (check.usual * unrest.array())).min(tuning::kLargestShock);
  Vector sound = all;
  sound.segment(spell.rows.begin, spell.rows.size()).setZero();
  const double rows = all.sum() - sound.sum();
  if (rows == 0 || rows > sound.sum()) return {site, {}, 0};
  const double mean = (sizes * (all - sound).array()).sum() / rows;
  const Vector rest = (sizes - sizes.matrix().dot(sound) / sound.sum()) * sound.array();
  spell.evidence =
      rows * (mean - 1 - std::log(mean)) /
      std::max(block_variance(rest, std::max(kBlockRows, spell.rows.size() / 6)) / sound.sum(),
               1.0);
  return spell;
}

// Runs of equal readings, at a site that seldom repeats one or that was expected to move.
std::vector<Spell> stuck_spells(Index site, const VectorView& readings, const VectorView& expected,
                                double zero, const Check& check) {
  std::vector<Spell> spells;
  double resolution = kInfinity;
  double repeats = 1;  // outside long runs
  double changes = 2;
  for (Index first = 0, end = 0; first < readings.size(); first = end) {
    Index last = first;
    double length = 0;
    for (end = first; end < readings.size() && !(std::abs(readings[end] - readings[first]) > 0);
         ++end) {
      if (std::isnan(readings[first]) && end > first) break;
      if (!std::isnan(readings[end])) last = end, ++length;
    }
    if (end < readings.size())
      resolution = std::fmin(resolution, std::abs(readings[end] - readings[first]));
    if (length < as_real(tuning::kStuckReadings)) {
      repeats += std::max(length - 1, 0.0), changes += length;
    } else if (readings[first] != zero) {
      spells.push_back({site, {first, last + 1}, length});
    }
  }
  const auto is_natural = [&](const Spell& spell) {
    const auto own = expected.segment(spell.rows.begin, spell.rows.size()).array();
    const double moved = std::sqrt((own - own.mean()).square().mean());
    return repeats > changes / as_real(tuning::kStuckReadings) &&
           moved < tuning::kFaultRatio * std::max(check.usual, resolution);
  };
  spells.erase(std::remove_if(spells.begin(), spells.end(), is_natural), spells.end());
  for (Spell& spell : spells) spell.evidence *= std::log(changes / repeats);
  return spells;
}

}  // namespace

Faults find_faults(const MatrixView& z, const VectorView& zeros, Expectation expectation,
                   const Workers& workers) {
  const Index sites = z.cols();
  Faults faults{{}, Matrix(z.rows(), sites)};
  std::vector<Check> checks(sites);
  for (Index site = 0; site < sites; ++site) checks[site].trusted = presence(z.col(site));
  for (int round = 0;; ++round) {
    workers.for_each(sites, [&](Index site) {
      if (!std::exchange(checks[site].stale, false)) return;
      checks[site].open = true;
      faults.expected.col(site) = expectation.of(site, checks[site].trusted);
      checks[site].update(z.col(site), faults.expected.col(site));
    });
    if (round == kRounds) return faults;
    std::vector<Spell> found;
    for (Index site = 0; site < sites && round == 0; ++site) {
      for (const Spell& spell :
           stuck_spells(site, z.col(site), faults.expected.col(site), zeros[site], checks[site]))
        found.push_back(spell);
    }
    if (found.empty()) {
      const Vector all = unrest(checks);
      std::vector<Spell> worst(sites);
      workers.for_each(sites, [&](Index site) {
        if (checks[site].open)
          worst[site] = weigh_spell(site, checks[site], all, z.col(site), expectation);
        checks[site].open = worst[site].evidence >= tuning::kFaultEvidence;
      });
      // The size of a spell's residuals in the site's own terms tells the fault from its echoes.
      const auto weight = [&](const Spell& spell) {
        return spell.evidence < tuning::kFaultEvidence
                   ? 0
                   : checks[spell.site].sizes.segment(spell.rows.begin, spell.rows.size()).sum();
      };
      for (const Spell& spell : worst) {
        const Equation& partners = expectation.partners(spell.site);
        const auto explains = [&](const Term& partner) {
          const Spell& other = worst[partner.from];
          return other.rows.begin < spell.rows.end && spell.rows.begin < other.rows.end &&
                 weight(other) > weight(spell);
        };
        if (weight(spell) > 0 && std::none_of(partners.begin(), partners.end(), explains))
          found.push_back(spell);
      }
    }
    if (found.empty()) return faults;
    for (const Spell& spell : found) {
      checks[spell.site].trusted.segment(spell.rows.begin, spell.rows.size()).setZero();
      checks[spell.site].stale = true;
      faults.spells.push_back(spell);
    }
    std::vector<bool> changed(sites);
    for (const Spell& spell : found) {
      if (!changed[spell.site])
        faults.expected.col(spell.site) = expectation.of(spell.site, checks[spell.site].trusted);
      changed[spell.site] = true;
      expectation.replace(
          spell.site, spell.rows.begin,
          faults.expected.col(spell.site).segment(spell.rows.begin, spell.rows.size()));
    }
    for (Index site = 0; site < sites; ++site) {
      for (const Term& partner : expectation.partners(site))
        checks[site].stale |= changed[partner.from];
    }
  }
}

}  // namespace msgm
