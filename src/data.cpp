#include <Rcpp/Lightest>
#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace {

// Read-only columns of a double matrix, or of a list of double and integer vectors.
class Columns {
 public:
  explicit Columns(SEXP source) : source_(source), is_list_(TYPEOF(source) == VECSXP) {}

  int count() const { return is_list_ ? Rf_length(source_) : Rf_ncols(source_); }

  R_xlen_t length(int j) const {
    return is_list_ ? Rf_xlength(VECTOR_ELT(source_, j)) : Rf_nrows(source_);
  }

  // Valid until the next call.
  const double* read(int j) {
    const SEXP vector = is_list_ ? VECTOR_ELT(source_, j) : source_;
    const R_xlen_t start = is_list_ ? 0 : j * length(j);
    if (TYPEOF(vector) == REALSXP) return REAL_RO(vector) + start;
    if (TYPEOF(vector) != INTSXP) Rcpp::stop("Columns must be double or integer.");
    const int* whole = INTEGER_RO(vector) + start;
    const double missing = NA_REAL;
    const int missing_whole = NA_INTEGER;
    buffer_.resize(length(j));
    std::transform(whole, whole + length(j), buffer_.begin(),
                   [=](int value) { return value == missing_whole ? missing : value; });
    return buffer_.data();
  }

 private:
  SEXP source_;
  bool is_list_;
  std::vector<double> buffer_;
};

// Writes the least and greatest value, or NA for none. Several lanes hide the comparisons' latency.
void write_range(const double* values, R_xlen_t length, double* range) {
  constexpr int lanes = 8;
  std::array<double, lanes> low, high;
  low.fill(INFINITY);
  high.fill(-INFINITY);
  const auto take = [&](int lane, double value) {
    low[lane] = value < low[lane] ? value : low[lane];
    high[lane] = value > high[lane] ? value : high[lane];
  };
  R_xlen_t i = 0;
  for (; i + lanes <= length; i += lanes) {
    for (int lane = 0; lane < lanes; ++lane) take(lane, values[i + lane]);
  }
  for (; i < length; ++i) take(0, values[i]);
  range[0] = *std::min_element(low.begin(), low.end());
  range[1] = *std::max_element(high.begin(), high.end());
  if (range[0] > range[1]) range[0] = range[1] = NA_REAL;
}

// A code that passed through single precision still matches.
bool is_code(double value, const std::vector<double>& codes) {
  return std::any_of(codes.begin(), codes.end(), [value](double code) {
    return value == code || std::abs(value - code) < 6e-8 * std::abs(code);
  });
}

// Each row gets the mean of its observed values, and NA if it has none.
void write_means(const double* values, const Rcpp::IntegerVector& rows,
                 const std::vector<double>& codes, std::vector<int>& counts, double* means) {
  std::fill(counts.begin(), counts.end(), 0);
  std::fill_n(means, counts.size(), NA_REAL);
  for (const int row : rows) {
    const double value = *values++;
    if (row == NA_INTEGER || std::isnan(value) || is_code(value, codes)) continue;
    double& mean = means[row - 1];
    const int count = ++counts[row - 1];
    mean = count == 1 ? value : mean + (value - mean) / count;
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_column_ranges(SEXP source) {
  Columns columns(source);
  Rcpp::NumericMatrix ranges(2, columns.count());
  for (int j = 0; j < columns.count(); ++j) {
    write_range(columns.read(j), columns.length(j), &ranges(0, j));
  }
  return ranges;
}

// Puts entry i of each column into row rows[i] (nowhere if NA) of a new matrix, with `codes` as NA.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_gather_columns(SEXP source, const Rcpp::IntegerVector& rows, int n_rows,
                                       const std::vector<double>& codes) {
  Columns columns(source);
  bool is_copy = codes.empty() && rows.size() == n_rows;
  int position = 0;
  for (const int row : rows) {
    if (row != NA_INTEGER && (row < 1 || row > n_rows)) Rcpp::stop("A row is out of range.");
    is_copy &= row == ++position;
  }
  Rcpp::NumericMatrix values(Rcpp::no_init(n_rows, columns.count()));
  std::vector<int> counts(is_copy ? 0 : n_rows);
  for (int j = 0; j < columns.count(); ++j) {
    if (columns.length(j) != rows.size()) Rcpp::stop("Columns must have equal lengths.");
    double* target = values.begin() + static_cast<R_xlen_t>(j) * n_rows;
    if (is_copy) {
      std::copy_n(columns.read(j), n_rows, target);
    } else {
      write_means(columns.read(j), rows, codes, counts, target);
    }
  }
  return values;
}
