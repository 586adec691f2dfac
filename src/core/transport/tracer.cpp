#include "core/transport/tracer.h"

#include <algorithm>
#include <cmath>

#include "core/transport/grid.h"

namespace msgm::transport {
namespace {

// A face turned along the flow, with its rates a step.
struct Passage {
  Index behind = 0;
  Index from = 0;
  Index to = 0;
  double water = 0;
  double mixing = 0;
  double crossings = 0;  // of the upstream cell
};

struct Cell {
  Index index = 0;
  Index source = -1;
  double volume = 0;
  double drained = 0;
};

std::vector<Passage> passages_of(const Aquifer& aquifer) {
  const Matrix mixing = aquifer.volume.cwiseProduct(aquifer.dispersion);
  std::vector<Passage> passages;
  for (const Face& face : open_faces(aquifer.volume)) {
    const double water = (face.eastward ? aquifer.flow.east : aquifer.flow.north)(face.low);
    Passage passage = water >= 0 ? Passage{face.before, face.low, face.high}
                                 : Passage{face.after, face.high, face.low};
    passage.water = std::abs(water);
    passage.mixing = face.conductance(mixing);
    passage.crossings = passage.water / aquifer.volume(passage.from);
    passages.push_back(passage);
  }
  return passages;
}

std::vector<Cell> cells_of(const Aquifer& aquifer) {
  std::vector<Cell> cells;
  for (Index i = 0; i < aquifer.volume.size(); ++i) {
    if (aquifer.volume(i) <= 0) continue;
    cells.push_back({i, aquifer.source[i], aquifer.volume(i), aquifer.flow.drained(i)});
  }
  return cells;
}

// The monotonised central slope of a cell, from the differences on its two sides.
double limited_slope(double behind, double ahead) {
  const double central = 0.5 * (behind + ahead);
  const double least = std::min(0.0, 2 * std::max(behind, ahead));
  const double most = std::max(0.0, 2 * std::min(behind, ahead));
  return std::min(std::max(central, least), most);
}

class Plume {
 public:
  Plume(const Aquifer& aquifer, Index sources)
      : passages_(passages_of(aquifer)),
        cells_(cells_of(aquifer)),
        concentration_(Vector::Zero(aquifer.volume.size())),
        gain_(concentration_),
        source_volume_(Vector::Zero(sources)),
        substeps_(substeps_needed()) {
    for (const Cell& cell : cells_) {
      if (cell.source >= 0) source_volume_(cell.source) += cell.volume;
    }
  }

  // Half doses at both ends of the step centre the release on it.
  void advance(const Vector& loads) {
    const double interval = 1.0 / static_cast<double>(substeps_);
    const Vector dose = interval * loads.cwiseQuotient(source_volume_);
    release(dose, 0.5);
    for (Index substep = 1; substep <= substeps_; ++substep) {
      move(interval);
      release(dose, substep < substeps_ ? 1.0 : 0.5);
    }
  }

  double concentration(Index cell) const { return concentration_(cell); }
  double drained() const { return drained_; }

  double stored() const {
    double mass = 0;
    for (const Cell& cell : cells_) mass += cell.volume * concentration_(cell.index);
    return mass;
  }

 private:
  // No cell may lose more than it holds. The limiter can double the concentration at a face.
  Index substeps_needed() const {
    Vector loss = Vector::Zero(concentration_.size());
    for (const Passage& passage : passages_) {
      loss(passage.from) += 2 * passage.water + passage.mixing;
      loss(passage.to) += passage.mixing;
    }
    double fastest = 0;
    for (const Cell& cell : cells_) {
      fastest = std::max(fastest, (loss(cell.index) + cell.drained) / cell.volume);
    }
    return 1 + static_cast<Index>(fastest);
  }

  void release(const Vector& dose, double share) {
    for (const Cell& cell : cells_) {
      if (cell.source >= 0) concentration_(cell.index) += share * dose(cell.source);
    }
  }

  void move(double interval) {
    for (const Passage& passage : passages_) {
      const double here = concentration_(passage.from);
      const double ahead = concentration_(passage.to) - here;
      const double slope = limited_slope(here - concentration_(passage.behind), ahead);
      const double at_face = here + 0.5 * (1 - interval * passage.crossings) * slope;
      const double flux = passage.water * at_face - passage.mixing * ahead;
      gain_(passage.from) -= flux;
      gain_(passage.to) += flux;
    }
    double drained = 0;
    for (const Cell& cell : cells_) {
      const double lost = cell.drained * concentration_(cell.index);
      concentration_(cell.index) += interval * (gain_(cell.index) - lost) / cell.volume;
      gain_(cell.index) = 0;
      drained += lost;
    }
    drained_ += interval * drained;
  }

  std::vector<Passage> passages_;
  std::vector<Cell> cells_;
  Vector concentration_;
  Vector gain_;
  Vector source_volume_;
  Index substeps_;
  double drained_ = 0;
};

}  // namespace

TracerRun run_tracer(const Aquifer& aquifer, const MatrixView& loads, const Indices& observed,
                     const Workers& workers) {
  Plume plume(aquifer, loads.cols());
  TracerRun run{Matrix(loads.rows(), count(observed))};
  for (Index step = 0; step < loads.rows(); ++step) {
    workers.poll();
    plume.advance(loads.row(step).transpose());
    for (Index i = 0; i < count(observed); ++i) {
      run.concentration(step, i) = plume.concentration(observed[i]);
    }
  }
  run.drained = plume.drained();
  run.stored = plume.stored();
  return run;
}

}  // namespace msgm::transport
