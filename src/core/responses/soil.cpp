#include "core/responses/soil.h"

#include <algorithm>
#include <cmath>

namespace msgm {

namespace {

constexpr Index kPulses = 1000;
constexpr double kPulse = 1e-6;      // of the capacity
constexpr double kForgotten = 1e-4;  // of the pulse

// Returns the recharge. Water past the capacity recharges at once.
double step(const Soil& soil, double rain, double evaporation, double& water) {
  const double wet = water / soil.capacity;
  const double drained = rain * wet * wet;
  water = std::max(water + rain - drained - soil.demand * evaporation * wet, 0.0);
  const double spilt = std::max(water - soil.capacity, 0.0);
  water -= spilt;
  return drained + spilt;
}

}  // namespace

Vector Soil::recharge(const MatrixView& inputs) const {
  Vector flow(inputs.rows());
  double water = capacity / 2;
  for (Index t = 0; t < flow.size(); ++t)
    flow[t] = step(*this, inputs(t, rain), inputs(t, evaporation), water);
  return flow;
}

Vector Soil::marginal(const MatrixView& inputs, Index input) const {
  const Index rows = inputs.rows();
  const double pulse = kPulse * capacity / (input == rain ? 1 : demand);
  Vector sums = Vector::Zero(rows);
  Index length = 1;
  double pulses = 0;
  double water = capacity / 2;
  for (Index t = 0; t < rows; ++t) {
    if (t % (rows / kPulses + 1) == 0) {
      ++pulses;
      double plain = water;
      double moved = water;
      // A pulse near the end runs on into the record's start.
      for (Index lag = 0; lag < rows; ++lag) {
        const double falls = inputs((t + lag) % rows, rain);
        const double dries = inputs((t + lag) % rows, evaporation);
        const double more = lag == 0 ? pulse : 0;
        sums[lag] += step(*this, falls + (input == rain ? more : 0),
                          dries + (input == rain ? 0 : more), moved) -
                     step(*this, falls, dries, plain);
        length = std::max(length, lag + 1);
        if (std::abs(moved - plain) < kForgotten * kPulse * capacity) break;
      }
    }
    step(*this, inputs(t, rain), inputs(t, evaporation), water);
  }
  return sums.head(length) / (pulses * pulse);
}

}  // namespace msgm
