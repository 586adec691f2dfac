#ifndef MSGM_CORE_LINKS_LINK_H
#define MSGM_CORE_LINKS_LINK_H

#include <cmath>
#include <cstdint>

#include "core/model/shape.h"

namespace msgm {

// The mean lag of the receiver's level behind the sender's, by one link alone.
struct Travel {
  double time = NAN;
  double error = NAN;   // its standard error
  double delay = NAN;   // the part of it before the receiver's own memory
  double score = NAN;   // the gain over its standard error
  double spread = NAN;  // the standard deviation of that part
  bool slow = false;    // whether the response is nearly all that memory
};

// What is known of one ordered pair of nodes.
struct Link {
  enum class Status : std::uint8_t { insignificant, indirect, shared, kept };

  Index from = 0;
  Index to = 0;
  Status status = Status::insignificant;
  Shape shape{};
  double log_p = 0;  // see hump_log_p(); given the other links into the receiver
  double share = 0;  // of the receiver's innovations that it explains
  // The part of its score that a transfer function can see: none of the patterns', and none at
  // all between sparse readings.
  double visible = 1;
  bool shown = false;     // significant, and beyond what shared forcing could explain
  bool supported = true;  // significant, and the receiver does not lead instead
  Travel travel{};
  double evidence =
      NAN;  // ranks the pairs as direct links; in the search, an imposed link's log odds

  double p_value() const { return -std::expm1(-std::exp(log_p)); }
};
using Links = std::vector<Link>;

}  // namespace msgm

#endif
