#ifndef MSGM_MODEL_BRIDGE_H
#define MSGM_MODEL_BRIDGE_H

#include <string>
#include <vector>

#include "bridge.h"
#include "core/model/model.h"

// A Model as plain R data: see R/model.R.

namespace msgm {

// Stops with an R error unless a fit's parts agree, as they do unless it was edited.
void require_whole(bool holds);

Model model_from(const Rcpp::List& list);
Rcpp::List to_list(const Model& model);

// Builds a named list, or the columns of a data frame, one entry at a time.
class ListBuilder {
 public:
  ListBuilder& add(const std::string& name, SEXP value);

  // A numeric column from one number for each item.
  template <typename Items, typename Get>
  ListBuilder& column(const std::string& name, const Items& items, Get get) {
    Rcpp::NumericVector values(items.size());
    for (Index i = 0; i < count(items); ++i) values[i] = as_real(get(items[i]));
    return add(name, values);
  }

  const Rcpp::List& list() const { return list_; }

 private:
  Rcpp::List list_;
};

}  // namespace msgm

#endif
