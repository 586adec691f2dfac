#ifndef MSGM_CORE_INFERENCE_EVIDENCE_H
#define MSGM_CORE_INFERENCE_EVIDENCE_H

#include "core/base/parallel.h"
#include "core/inference/site_system.h"

namespace msgm {

struct Cell {
  Index row = 0;
  Index site = 0;
};

// What each row of one segment says about its unknowns: the zone signals of that row, and the
// gaps in that row and in the rows its local lags reach.
class Evidence {
 public:
  Evidence(const Model& model, const MatrixView& y, const Workers& workers);

  Index rows() const { return squares_.size(); }
  const std::vector<SiteSystem>& systems() const { return systems_; }
  Index kind(Index row) const { return row >= opening_ ? 2 : std::min<Index>(row, 1); }
  const SiteSystem& system(Index row) const { return systems_[kind(row)]; }

  // All gaps, row by row. Those of rows a, ..., b - 1 are gaps()[gaps_before(a) ...
  // gaps_before(b)).
  const std::vector<Cell>& gaps() const { return gaps_; }
  Index gaps_before(Index row) const { return gaps_before_[std::max<Index>(row, 0)]; }
  // A gap stays an unknown for this many rows after its own.
  Index memory() const { return memory_; }

  // The row's white noise is its known part plus design(row) * (zones, gaps in reach).
  Matrix design(Index row) const;
  bool repeats_design(Index row) const;
  // Writes -design(row)' * known part.
  void information(Index row, double* out) const;
  double squares(Index row) const { return squares_[row]; }  // of the known part

 private:
  void find_gaps(const MatrixView& y);
  void absorb(const MatrixView& y, Range rows);

  Index opening_;
  Index memory_;
  std::vector<SiteSystem> systems_;
  std::vector<Cell> gaps_;
  Indices gaps_before_;
  Matrix zone_information_;  // zone x row
  Matrix gap_information_;   // lag x gap
  Vector squares_;
};

}  // namespace msgm

#endif
