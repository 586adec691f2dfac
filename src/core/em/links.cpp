#include "core/em/links.h"

#include <algorithm>
#include <cmath>

#include "core/model/stability.h"

namespace msgm {

Vector Shape::over(Range lags) const {
  Vector values(lags.size());
  for (Index i = 0; i < lags.size(); ++i) {
    const double offset = (as_real(lags.begin + i) - centre) / width;
    values[i] = std::exp(-std::min(offset * offset, 200.0) / 2);
  }
  return values.normalized();
}

// Real kernels have a longer tail after their peak than before it.
Range Shape::support(Range lags) const {
  return {std::max(lags.begin, static_cast<Index>(std::ceil(centre - 2.5 * width - 2))),
          std::min(lags.end, static_cast<Index>(centre + 3.5 * width + 4))};
}

Link new_link(Link::Kind kind, Index from, Index to, Range lags) {
  return {kind, from, to, lags, Vector::Zero(lags.size()), {}};
}

void write_links(const Links& links, const Nodes& nodes, Model& model) {
  model.global.assign(nodes.latent(), {});
  model.forcing.assign(nodes.latent(), {});
  for (const Link& link : links) {
    const bool input = link.kind == Link::Kind::input;
    Equation& equation = (input ? model.forcing : model.global)[link.to];
    for (Index i = 0; i < link.lags.size(); ++i) {
      equation.push_back(
          {link.from - (input ? nodes.latent() : 0), link.lags.begin + i, link.kernel[i]});
    }
  }
}

void write_stable_links(Links& links, const Nodes& nodes, Model& model, const Workers& workers) {
  write_links(links, nodes, model);
  stabilise(model.global, Damping::uniform, workers);
  Indices next(model.zones(), 0);
  for (Link& link : links) {
    if (link.kind == Link::Kind::input) continue;
    for (Index i = 0; i < link.lags.size(); ++i) {
      link.kernel[i] = model.global[link.to][next[link.to]++].weight;
    }
  }
}

}  // namespace msgm
