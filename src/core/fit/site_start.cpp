#include "core/fit/site_start.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/em/kernel.h"
#include "core/em/neighbours.h"
#include "core/series/autoregression.h"
#include "core/series/common_level.h"
#include "core/series/regression.h"

namespace msgm {

namespace {

bool has_gaps(const Panel& panel) {
  return std::any_of(panel.segments.begin(), panel.segments.end(), [&](Range rows) {
    return std::isnan(panel.y.middleRows(rows.begin, rows.size()).sum());
  });
}

// A gap gets its forecast from the past alone. One that also saw the next value would make that
// value look predictable.
Vector forecast_gaps(const VectorView& series) {
  return carry_forward(series, FirstOrder(series).persistence());
}

// For each zone, its level a row earlier and that level's forecast of the present one.
struct Levels {
  Levels(const Panel& panel, const Plan& plan, Matrix& filled, const Workers& workers)
      : foretold(Matrix::Zero(panel.y.rows(), plan.observed ? 0 : 2 * plan.options.zones)),
        slopes(Vector::Zero(panel.y.cols())),
        informed(plan.options.zones) {
    const Index size = panel.y.rows();
    const std::vector<Indices> members = members_of(plan.options.labels, plan.options.zones);
    workers.for_each(count(members), [&](Index zone) {
      const CommonLevel common(panel.y, members[zone]);
      const Ranges runs = observed_runs(common.level);
      if (total_size(runs) < total_size(panel.segments)) informed[zone] = indicator(runs, size);
      const Vector level = total_size(runs) < size ? forecast_gaps(common.level) : common.level;
      for (Index i = 0; i < count(members[zone]); ++i) {
        const Index site = members[zone][i];
        slopes[site] = common.slopes[i];
        if (filled.size() > 0)
          filled.col(site) =
              slopes[site] * level + forecast_gaps(panel.y.col(site) - slopes[site] * level);
      }
      if (plan.observed) return;
      const Autoregression past(level, widening_lags(tuning::kSingleLags, plan.memory),
                                indicator(runs, size));
      foretold.col(2 * zone).tail(size - 1) = level.head(size - 1);
      foretold.col(2 * zone + 1) = level - past.residuals(level);
    });
    for (Index site = 0; site < filled.cols(); ++site) {
      if (plan.options.labels[site] < 0) filled.col(site) = forecast_gaps(panel.y.col(site));
    }
  }

  Matrix foretold;
  Vector slopes;
  std::vector<Vector> informed;
};

// A site's regression, as in SiteGrams, with its own lags and the other series regressed out.
struct OwnPart {
  OwnPart(const Matrix& gram, Index lags, Index others, double rows)
      : lags(lags), part(partial(gram, others, rows)), neighbours(part.gram, lags) {}

  Equation solve(Index site, const Indices& candidates, double threshold) const {
    const Index size = lags * count(candidates);
    Vector contrast(size + 1);
    contrast << -neighbours.solve(threshold * std::sqrt(variance), Vector::Zero(size), variance)
                     .coefficients,
        1;
    return local_equation(site, product(part.slopes, contrast).topRows(lags), candidates,
                          -contrast.head(size));
  }

  Partialled partial(const Matrix& gram, Index others, double rows) {
    const Index size = gram.rows() - 1 - lags - others;
    Indices fixed = sequence(lags);
    for (const Index place : sequence(others, lags + size)) fixed.push_back(place);
    Indices rest = sequence(size, lags);
    rest.push_back(gram.rows() - 1);
    const double squares = Partialled(gram, fixed, {rest.back()}).gram(0, 0);
    variance = std::max(squares / std::max(rows - as_real(count(fixed)), 1.0), tuning::kLeastNoise);
    Vector ridge = Vector::Zero(count(fixed));
    ridge.head(lags) = variance * own_lag_ridge(lags);
    return {gram, fixed, rest, ridge};
  }

  Index lags;
  double variance = 0;  // set by partial()
  Partialled part;
  NeighbourRegression neighbours;
};

// Returns the site's equation fitted beside what its zone foretells, and writes that fitted alone.
Equation select_neighbours(Index site, const Plan& plan, const SiteGrams& grams, Indices candidates,
                           SiteStart& start) {
  const Index lags = plan.local_lags;
  const Index zone = plan.options.labels[site];
  const Indices foretold = zone < 0 ? Indices{} : sequence(2, 2 * zone);
  const double rows = start.record.usable(site);
  // A rarely read site affords few neighbours.
  candidates.resize(lags == 0 ? 0
                              : std::min(count(candidates),
                                         static_cast<Index>(rows) / (tuning::kRowsPerLag * lags)));
  const Matrix gram = grams.of(site, candidates, foretold);
  const OwnPart beside(gram, lags, count(foretold), rows);
  double& threshold = start.thresholds[site];
  if (!candidates.empty()) {
    const double unit = plan.options.lambda0 ? std::sqrt(beside.variance) : 1;
    threshold = plan.options.lambda2 ? *plan.options.lambda2 / 2 / unit
                                     : beside.neighbours.automatic_threshold(beside.variance);
  }
  const Equation equation = beside.solve(site, candidates, threshold);
  Indices kept = sequence(lags);
  for (Index n = 0; n < count(candidates); ++n) {
    if (std::none_of(equation.begin(), equation.end(),
                     [&](const Term& term) { return term.from == candidates[n]; }))
      continue;
    start.neighbours[site].push_back(candidates[n]);
    for (const Index place : sequence(lags, (n + 1) * lags)) kept.push_back(place);
  }
  kept.push_back(gram.rows() - 1);
  start.model.local[site] = OwnPart(select(gram, kept, kept), lags, 0, rows)
                                .solve(site, start.neighbours[site], threshold);
  return equation;
}

// The common part of what the `local` equations leave at some sites.
struct Factor {
  Factor(const Record& record, const LagGraph& local, const Indices& sites, const Vector& slopes) {
    const MatrixView y = record.values();
    Matrix left = Matrix::Zero(y.rows(), count(sites));
    for (Index i = 0; i < count(sites); ++i) {
      for (const Range& rows : record.rows()) {
        left.col(i).segment(rows.begin, rows.size()) =
            y.col(sites[i]).segment(rows.begin, rows.size());
        add_terms(local[sites[i]], y, rows, -1, &left(rows.begin, i));
      }
    }
    const double rows = std::max(as_real(total_size(record.rows())), 1.0);
    signal = product(left, select(slopes, sites));
    signal *= std::sqrt(rows / (signal.squaredNorm() + 1e-300));
    loadings = (cross(left, signal) / rows).cwiseMax(-1).cwiseMin(1);
    variances = (left.colwise().squaredNorm() / rows).cwiseMax(tuning::kLeastNoise);
  }

  // -2 log likelihood of a row, less a constant: that of the contrasts between the sites, and that
  // of the signal given its past.
  double deviance() const {
    const Eigen::ArrayXd noise =
        (variances - loadings.cwiseAbs2()).cwiseMax(tuning::kStartNoise * variances);
    const Autoregression past(signal, widening_lags(tuning::kSingleLags, tuning::kSingleLags),
                              Vector());
    return noise.log().sum() + std::log((loadings.array().square() / noise).sum() *
                                            past.residuals(signal).squaredNorm() +
                                        1e-300);
  }

  Vector signal;
  Vector loadings;
  Vector variances;
};

// The signal of one zone, or of none for the sites without one, and their loadings and variances.
void start_signal(Index zone, const Indices& sites, const Vector& slopes, LagGraph& beside,
                  SiteStart& start) {
  Factor factor(start.record, start.model.local, sites, slopes);
  if (zone >= 0 && count(sites) > 1) {
    if (Factor other(start.record, beside, sites, slopes); other.deviance() < factor.deviance()) {
      factor = std::move(other);
      for (const Index site : sites) start.model.local[site] = std::move(beside[site]);
    }
  }
  if (zone >= 0) start.signals.col(zone) = factor.signal;
  for (Index i = 0; i < count(sites); ++i) {
    if (zone >= 0) start.model.loadings(sites[i], zone) = factor.loadings[i];
    start.variances[sites[i]] = factor.variances[i];
    start.model.site_noise[sites[i]] = factor.variances[i] - std::pow(factor.loadings[i], 2);
  }
}

}  // namespace

SiteStart::SiteStart(const Panel& panel, const Plan& plan, const std::vector<Indices>& candidates,
                     const Workers& workers)
    : record(panel.y, has_gaps(panel) ? Matrix(panel.y.rows(), panel.y.cols()) : Matrix(),
             panel.segments, plan.observed ? 0 : plan.local_lags, plan.options.lambda0.has_value()),
      signals(panel.y.rows(), plan.options.zones),
      neighbours(panel.y.cols()),
      thresholds(Vector::Constant(panel.y.cols(), tuning::kSureNeighbour)),
      variances(Vector::Ones(panel.y.cols())) {
  const Index sites = panel.y.cols();
  const Options& options = plan.options;
  Levels levels(panel, plan, record.filled(), workers);
  informed = std::move(levels.informed);
  model.local.resize(sites);
  model.same_time.resize(sites);
  model.loadings.setZero(sites, options.zones);
  model.site_noise.setZero(sites);
  model.local_lags = record.local_lags();
  model.persistence = lag_one_correlations(record.values(), workers);
  if (plan.observed) {
    for (Index site = 0; site < sites; ++site) {
      model.loadings(site, options.labels[site]) = 1;
      signals.col(options.labels[site]) = record.values().col(site);
    }
    return;
  }

  // The first fills are rough, and in a smooth series their errors would be all that is fitted.
  record.leave_out_gaps(plan.local_lags);
  record.cover(candidates, workers);
  LagGraph beside(sites);
  {
    const Matrix foretold = std::move(levels.foretold);
    const SiteGrams grams(record, foretold, workers);
    workers.for_each(sites, [&](Index site) {
      beside[site] = select_neighbours(site, plan, grams, candidates[site], *this);
    });
  }
  record.leave_out_gaps(0);
  Indices shifted = options.labels;
  for (Index& label : shifted) ++label;
  const std::vector<Indices> members = members_of(shifted, options.zones + 1);
  workers.for_each(count(members), [&](Index group) {
    start_signal(group - 1, members[group], levels.slopes, beside, *this);
  });
}

}  // namespace msgm
