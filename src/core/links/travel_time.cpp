#include "core/links/travel_time.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

namespace {

// The recursion whose impulse response is the zone's sites' mean response to its signal.
Equation local_recursion(const Model& model, Index zone, Index length) {
  Vector mean = Vector::Zero(length);
  for (Index i = 0; i < model.sites(); ++i) {
    const double loading = std::abs(model.loadings(i, zone));
    if (loading == 0 || loading < model.loadings.row(i).cwiseAbs().maxCoeff()) continue;
    mean += loading * recurse(model.local[i], Vector::Unit(length, 0));
  }
  Equation negated;
  for (Index lag = 1; lag < length && mean[0] > 0; ++lag)
    negated.push_back({0, lag, -mean[lag] / mean[0]});
  const Vector inverse = recurse(negated, Vector::Unit(length, 0));
  Equation recursion;
  for (Index lag = 1; lag < length; ++lag) recursion.push_back({0, lag, -inverse[lag]});
  return recursion;
}

// The run of lags around the peak over which the response stays above a small share of it.
Range main_lobe(const Vector& response, Range peak_range) {
  Index peak = 0;
  const double floor =
      0.005 * response.segment(peak_range.begin, peak_range.size()).maxCoeff(&peak);
  Range lobe{peak_range.begin + peak, peak_range.begin + peak + 1};
  while (lobe.begin > 0 && response[lobe.begin - 1] > floor) --lobe.begin;
  while (lobe.end < response.size() && response[lobe.end] > floor) ++lobe.end;
  return lobe;
}

double moment(const Vector& response, Range lobe, double about, int power) {
  double sum = 0;
  for (Index t = lobe.begin; t < lobe.end; ++t)
    sum += response[t] * std::pow(as_real(t) - about, power);
  return sum / response.segment(lobe.begin, lobe.size()).sum();
}

// The information on the weights into a node. A penalty counts as a Gaussian prior only as far as
// its shape came from the patterns rather than from these same data.
Matrix precision_of(const Inflow& inflow, const Links& links, const ZoneMoments& moments,
                    Index node) {
  Matrix precision = select(moments.gram, inflow.places, inflow.places);
  const Index response = moments.place(node, 0);
  const Vector score = select(moments.gram, inflow.places, {response});
  const double squares = moments.gram(response, response) -
                         inflow.weights.dot(2 * score - product(precision, inflow.weights));
  precision *= moments.observed[node] / std::max(squares, 1e-300) * moments.reliability[node];
  Index first = 0;
  for (const Index l : inflow.links) {
    const Link& link = links[l];
    const Matrix penalty = penalty_of(link);
    const double norm = std::sqrt(link.kernel.dot(penalty.lazyProduct(link.kernel)));
    precision.block(first, first, penalty.rows(), penalty.rows()) +=
        link.pinned * link.lambda / 2 / std::max(norm, 1e-9) * penalty;
    first += link.lags.size();
  }
  return precision;
}

}  // namespace

Travel travel_time(const Model& model, const Links& links, Index link, const ZoneMoments& moments) {
  const Link& subject = links[link];
  const Index length = 2 * moments.lags + 20;
  const Inflow inflow(moments, links, subject.to);
  const Equation receiver = local_recursion(model, subject.to, length);
  Vector pulse = Vector::Unit(length, 0);
  if (subject.kind == Link::Kind::transport) {
    for (const Term& term : local_recursion(model, subject.from, length))
      pulse[term.lag] = -term.weight;
  }
  pulse = recurse(receiver, pulse);
  const double sign = subject.kernel.dot(subject.shape.over(subject.lags)) < 0 ? -1 : 1;

  const auto response_to = [&](const Vector& weights) {
    Vector arriving = Vector::Zero(length);
    Equation own;
    Index next = 0;
    for (const Index l : inflow.links) {
      for (Index lag = links[l].lags.begin; lag < links[l].lags.end; ++lag, ++next) {
        if (l == link)
          arriving.tail(length - lag) += sign * weights[next] * pulse.head(length - lag);
        if (links[l].kind == Link::Kind::own) own.push_back({0, lag, weights[next]});
      }
    }
    return recurse(own, arriving);
  };
  if (!(sign * subject.kernel.sum() > 1e-6))
    return {subject.shape.centre, kInfinity, subject.shape.centre, subject.shape.width};
  const Vector response = response_to(inflow.weights);
  const Range lobe = main_lobe(response, subject.lags);
  Travel travel;
  travel.time = moment(response, lobe, 0, 1);

  // A lobe that noise has cut short would understate the error, so that is taken over at least
  // the Gaussian's width.
  const Range window{
      std::min(lobe.begin,
               std::max<Index>(std::lround(subject.shape.centre - 2 * subject.shape.width - 1), 0)),
      std::max(lobe.end,
               std::min<Index>(std::lround(subject.shape.centre + 2 * subject.shape.width + 3),
                               length))};
  const double middle = moment(response, window, 0, 1);
  Vector gradient(inflow.weights.size());
  for (Index j = 0; j < gradient.size(); ++j) {
    constexpr double kStep = 1e-7;
    const Vector moved = inflow.weights + kStep * Vector::Unit(gradient.size(), j);
    gradient[j] = (moment(response_to(moved), window, 0, 1) - middle) / kStep;
  }
  travel.error = std::sqrt(
      gradient.dot(solve(precision_of(inflow, links, moments, subject.to), gradient).col(0)));

  Vector kernel = Vector::Zero(subject.lags.end);
  kernel.tail(subject.lags.size()) = sign * subject.kernel;
  const Range kernel_lobe = main_lobe(kernel, subject.lags);
  travel.delay = moment(kernel, kernel_lobe, 0, 1);
  // Sampling spreads even a pure delay over one step.
  travel.spread = std::sqrt(std::max(moment(kernel, kernel_lobe, travel.delay, 2), 1.0 / 12));
  return travel;
}

}  // namespace msgm
