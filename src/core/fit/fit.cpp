#include "core/fit/fit.h"

#include <cmath>

namespace msgm {

namespace {

// A kernel whose sum rests at 0 carries nothing.
Links selected_links(const Kernels& kernels) {
  Links links;
  for (const Kernel& kernel : kernels) {
    if (kernel.from == kernel.to) continue;
    Link& link = links.emplace_back(Link{kernel.from, kernel.to, {}, kernel.shape, NAN, NAN});
    link.shape.centre = std::clamp(link.shape.centre, 1.0, as_real(kernel.lags.end - 1));
    link.shown = link.supported = std::abs(kernel.coefficients.sum()) > 1e-6;
    if (link.shown) link.status = Link::Status::kept;
  }
  return links;
}

}  // namespace

Fit fit_model(const Panel& panel, const Options& options, const Session& session) {
  Fit fit{plan(panel, options, session.workers), {}, {}};
  session.reserve(fit.plan.bytes);
  if (!options.paper) fit.structure = discover(panel, fit.plan, session.workers);
  fit.trained = train(panel, fit.plan, fit.structure, session);
  if (options.paper)
    fit.structure = describe(panel, fit.plan, selected_links(fit.trained.kernels), session.workers);
  return fit;
}

}  // namespace msgm
