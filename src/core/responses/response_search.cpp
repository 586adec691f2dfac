#include "core/responses/response_search.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/tuning.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

constexpr Index kMostParts = 24;
constexpr double kPromising = 0.9;  // of a fitted kernel's score, for a rough one to be fitted too

// Rice's bound for the best of a family of kernels, from the fall in deviance.
double p_value_of(double fall) {
  return std::min(tuning::kShapesSearched * std::exp(-fall / 2), 1.0);
}

class SiteSearch {
 public:
  SiteSearch(SiteRegression regression, const InputScan& scan, const Inputs& inputs,
             Permits permits, double level)
      : regression_(std::move(regression)),
        scan_(scan),
        inputs_(inputs),
        permits_(std::move(permits)),
        level_(level) {}

  SiteResponse run(bool recharge) {
    add_parts(1);
    for (const Permit& permit : permits_) try_dead_time(permit);
    add_parts(2);
    if (recharge) try_soil();
    SiteResponse response = regression_.response();
    for (Part& part : response.parts) part.p_value = p_values_[part.input];
    return response;
  }

 private:
  Parts parts_of(Index input) const {
    Parts parts = regression_.parts();
    parts.erase(std::remove_if(parts.begin(), parts.end(),
                               [&](const Part& part) { return part.input != input; }),
                parts.end());
    return parts;
  }

  // For a dead time, a second part or a soil store: the Bayesian information criterion at three
  // parameters.
  double extension_level() const { return p_value_of(3 * std::log(regression_.observed())); }

  // Whether every gain has its permitted sign, and that of its input's other parts.
  bool signs_hold(const Parts& parts, Index input) const {
    double sign = std::find_if(permits_.begin(), permits_.end(), [&](const Permit& permit) {
                    return permit.input == input;
                  })->sign;
    for (const Part& part : parts) {
      if (part.input != input) continue;
      if (part.gain * sign < 0) return false;
      sign = part.gain;
    }
    return true;
  }

  // Gives inputs their first or their second part, until one fails its test. Each is tried once.
  void add_parts(Index nth) {
    Permits open;
    for (const Permit& permit : permits_) {
      const Parts parts = parts_of(permit.input);
      if (count(parts) == nth - 1)
        open.push_back({permit.input, parts.empty() ? permit.sign : parts[0].gain});
    }
    const double level = nth == 1 ? level_ : extension_level();
    const Index most =
        std::min(kMostParts, static_cast<Index>(regression_.observed()) / tuning::kRowsPerLag);
    while (count(regression_.parts()) < most) {
      const std::optional<Part> part = scan_.best(regression_, open);
      // Fitting its shape and the noise again can make a part's score a few times what it was.
      if (!part || p_value_of(4 * part->gain * part->gain) > level) return;
      open.erase(std::find_if(open.begin(), open.end(),
                              [&](const Permit& permit) { return permit.input == part->input; }));
      SiteRegression trial = regression_;
      Parts parts = trial.parts();
      parts.push_back(*part);
      trial.take(parts, soil_);
      trial.refine();
      if (!signs_hold(trial.parts(), part->input)) continue;
      Vector inflation;
      trial.covariance(&inflation);
      const double p_value =
          p_value_of((regression_.deviance() - trial.deviance()) / inflation.tail(1)[0]);
      if (p_value > level) return;
      regression_ = std::move(trial);
      if (nth == 1) p_values_[part->input] = p_value;
      drop_inputs();
    }
  }

  // No gamma kernel can start at once and late, and the one that comes nearest may even have the
  // wrong sign.
  void try_dead_time(const Permit& permit) {
    Parts parts = regression_.parts();
    const auto own = std::find_if(parts.begin(), parts.end(),
                                  [&](const Part& part) { return part.input == permit.input; });
    if (own == parts.end()) return;
    const Part prompt = *own;
    parts.erase(own);
    SiteRegression trial = regression_;
    trial.take(parts, soil_);
    parts.push_back(scan_.best_after_dead_time(trial, permit));
    if (std::abs(parts.back().gain) < kPromising * std::abs(trial.score(prompt))) return;
    trial.take(parts, soil_);
    trial.refine();
    if (p_value_of(regression_.deviance() - trial.deviance()) > extension_level() ||
        !signs_hold(trial.parts(), permit.input))
      return;
    regression_ = std::move(trial);
    drop_inputs();
  }

  // Drops the inputs that the others have come to explain, and the parts with a wrong sign.
  void drop_inputs() {
    while (!regression_.parts().empty()) {
      Vector inflation;
      regression_.covariance(&inflation);
      Parts parts = regression_.parts();
      Vector doubts(count(parts));
      for (Index i = 0; i < count(parts); ++i) {
        const Index input = parts[i].input;
        doubts[i] = p_value_of(regression_.evidence(input) / inflation[i]);
        p_values_[input] = std::max(p_values_[input], doubts[i]);
        if (!signs_hold(parts, input)) doubts[i] = 2 + 1 / (1 + std::abs(parts[i].gain));
      }
      Index worst = 0;
      if (doubts.maxCoeff(&worst) <= level_) return;
      parts.erase(parts.begin() + worst);
      regression_.take(parts, soil_);
      regression_.refine();
    }
  }

  // Of the inputs that are never below 0, the one with the most evidence of acting with this sign.
  std::optional<Index> strongest(double sign, bool intermittent) const {
    std::optional<Index> found;
    double most = -1;
    for (const Permit& permit : permits_) {
      const Parts parts = parts_of(permit.input);
      if (sign * (parts.empty() ? permit.sign : parts[0].gain) <= 0) continue;
      const double least = inputs_.values.col(permit.input).minCoeff();
      const double evidence = regression_.evidence(permit.input);
      if ((intermittent ? least == 0 : least >= 0) && evidence > most)
        most = evidence, found = permit.input;
    }
    return found;
  }

  // Rain raises the site and at times is 0, and evaporation lowers it. The store is kept if it both
  // is more likely and simulates the record better.
  void try_soil() {
    const std::optional<Index> rain = strongest(1, true);
    const std::optional<Index> evaporation = strongest(-1, false);
    if (!rain || !evaporation || parts_of(*rain).empty() || inputs_.centres[*evaporation] <= 0)
      return;
    const Parts parts = regression_.parts();
    SiteRegression trial = regression_;
    std::optional<Soil> best;
    double least = kInfinity;
    const double mean_rain = inputs_.centres[*rain];
    for (const double steps : tuning::kSoilCapacities) {
      for (const double demand : tuning::kSoilDemands) {
        Soil soil{*rain, *evaporation, steps * mean_rain,
                  demand * mean_rain / inputs_.centres[*evaporation]};
        soil.centre = soil.recharge(inputs_.values).mean();
        trial.take(parts, soil);
        if (trial.deviance() < least) least = trial.deviance(), best = soil;
      }
    }
    trial.take(parts, best);
    trial.refine();
    if (p_value_of(regression_.deviance() - trial.deviance()) > extension_level() ||
        trial.simulation_squares() > regression_.simulation_squares() ||
        !signs_hold(trial.parts(), *rain))
      return;
    regression_ = std::move(trial);
    soil_ = best;
    drop_inputs();
  }

  SiteRegression regression_;
  const InputScan& scan_;
  const Inputs& inputs_;
  Permits permits_;
  double level_;
  std::optional<Soil> soil_;
  std::map<Index, double> p_values_;  // the worst that each input has had
};

// The greatest p-value that Benjamini and Hochberg's procedure passes, or its first bar.
double discovery_level(const std::vector<SiteResponse>& responses, double pairs, double fdr) {
  std::vector<double> p_values;
  for (const SiteResponse& response : responses) {
    std::map<Index, double> inputs;
    for (const Part& part : response.parts) inputs[part.input] = part.p_value;
    for (const auto& [input, p_value] : inputs) p_values.push_back(p_value);
  }
  std::sort(p_values.begin(), p_values.end());
  Index passed = count(p_values);
  while (passed > 1 && p_values[passed - 1] > fdr * as_real(passed) / pairs) --passed;
  return fdr * as_real(std::max<Index>(passed, 1)) / pairs;
}

}  // namespace

std::vector<SiteResponse> fit_responses(const MatrixView& y, const MatrixView& waves,
                                        const Inputs& inputs, Range rows,
                                        const ResponseRules& rules, const Workers& workers) {
  const InputScan scan(inputs, rows, workers);
  std::vector<SiteResponse> responses(y.cols());
  const auto search = [&](Index site, double level) {
    if (rules.permits[site].empty() || total_size(observed_runs(y.col(site))) < tuning::kRowsPerLag)
      return;
    responses[site] =
        SiteSearch({y.col(site), waves, inputs, rows}, scan, inputs, rules.permits[site], level)
            .run(rules.recharge);
  };
  // About the level at which the procedure would stop, were there a few inputs to each site.
  const double lenient =
      rules.fdr * std::min(as_real(tuning::kFewLinks) / as_real(inputs.values.cols()), 1.0);
  workers.for_each(y.cols(), [&](Index site) { search(site, rules.selects ? lenient : 1); });
  if (!rules.selects) return responses;
  double pairs = 0;
  for (const Permits& permits : rules.permits) pairs += as_real(permits.size());
  const double level = discovery_level(responses, pairs, rules.fdr);
  workers.for_each(y.cols(), [&](Index site) {
    const Parts& parts = responses[site].parts;
    if (std::any_of(parts.begin(), parts.end(),
                    [&](const Part& part) { return part.p_value > level; }))
      search(site, level);
  });
  return responses;
}

}  // namespace msgm
