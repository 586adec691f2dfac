#ifndef MSGM_CORE_EM_LINKS_H
#define MSGM_CORE_EM_LINKS_H

#include <cstdint>

#include "core/base/parallel.h"
#include "core/model/model.h"

namespace msgm {

// The global graph's nodes: zones, then shared drivers, then known inputs.
struct Nodes {
  Index zones = 0;
  Index drivers = 0;
  Index inputs = 0;

  Index latent() const { return zones + drivers; }
  Index all() const { return latent() + inputs; }
};

// A Gaussian over lags: the paper's mu, and 1 / sqrt(gamma).
struct Shape {
  double centre = 0;
  double width = 1;

  Vector over(Range lags) const;  // of length 1
  Range support(Range lags) const;
};

struct Link {
  enum class Kind : std::uint8_t { own, memory, driver, transport, input };
  Kind kind = Kind::own;
  Index from = 0;
  Index to = 0;
  Range lags;
  Vector kernel;
  Shape shape;        // of transport and input links
  double lambda = 0;  // the weight of their penalty

  double pinned = 0;  // the share of the evidence for the shape that came from patterns

  bool shaped() const { return kind != Kind::own && kind != Kind::driver; }
};
using Links = std::vector<Link>;

Link new_link(Link::Kind kind, Index from, Index to, Range lags);

// Rewrites the model's global and forcing graphs.
void write_links(const Links& links, const Nodes& nodes, Model& model);
// The same, after shrinking the kernels as far as stability needs.
void write_stable_links(Links& links, const Nodes& nodes, Model& model, const Workers& workers);

}  // namespace msgm

#endif
