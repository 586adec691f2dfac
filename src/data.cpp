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

// A code that passed through single precision still matches.
bool is_code(double value, const std::vector<double>& codes) {
  return std::any_of(codes.begin(), codes.end(), [value](double code) {
    return value == code || std::abs(value - code) < 6e-8 * std::abs(code);
  });
}

// The four least and the four greatest distinct values, apart from codes.
class Extremes {
 public:
  void take(double value, const std::vector<double>& codes) {
    if (value < lows_.back()) insert(lows_, value, 1, codes);
    if (-value < negated_highs_.back()) insert(negated_highs_, value, -1, codes);
  }

  // Whether the least or the greatest value lies further beyond the fourth than the fourths lie
  // apart, which a code for missing values does. It may among three to seven distinct values.
  bool has_outlier() const { return std::isfinite(lows_[2]) && !is_settled(); }

  // Whether further values within the range could not change `has_outlier()` from false.
  bool is_settled() const { return inner_span() > 0 && outer_span() <= inner_span(); }

  void write(double* ends) const {
    const bool is_empty = lows_.front() > -negated_highs_.front();
    ends[0] = is_empty ? NA_REAL : lows_.front();
    ends[1] = is_empty ? NA_REAL : -negated_highs_.front();
    ends[2] = has_outlier() ? 1 : 0;
  }

 private:
  using Least = std::array<double, 4>;

  double inner_span() const { return -negated_highs_.back() - lows_.back(); }

  double outer_span() const {
    return std::max(lows_.back() - lows_.front(), negated_highs_.back() - negated_highs_.front());
  }

  static void insert(Least& least, double value, int sign, const std::vector<double>& codes) {
    double entry = sign * value;
    if (std::find(least.begin(), least.end(), entry) != least.end() || is_code(value, codes))
      return;
    for (double& kept : least) {
      if (entry < kept) std::swap(entry, kept);
    }
  }

  Least lows_{INFINITY, INFINITY, INFINITY, INFINITY};
  Least negated_highs_ = lows_;
};

// The ranges of interleaved lanes are quick to find, and for most columns they are all it takes.
Extremes column_extremes(const double* values, R_xlen_t length, const std::vector<double>& codes) {
  using Pair = double __attribute__((vector_size(2 * sizeof(double))));
  constexpr int lanes = 8;
  const Pair none = {INFINITY, INFINITY};
  Pair low[] = {none, none, none, none};
  Pair high[] = {-none, -none, -none, -none};
  const R_xlen_t ranged = codes.empty() ? length - length % lanes : 0;
  for (R_xlen_t i = 0; i < ranged; i += lanes) {
#pragma GCC unroll 4
    for (R_xlen_t k = 0; k < lanes / 2; ++k) {
      const Pair pair = {values[i + 2 * k], values[i + 2 * k + 1]};
      low[k] = pair < low[k] ? pair : low[k];
      high[k] = pair > high[k] ? pair : high[k];
    }
  }
  Extremes extremes;
  for (int lane = 0; lane < lanes; ++lane) {
    const double least = low[lane / 2][lane % 2];
    const double greatest = high[lane / 2][lane % 2];
    if (least > greatest) continue;
    extremes.take(least, codes);
    extremes.take(greatest, codes);
  }
  for (R_xlen_t i = ranged; i < length; ++i) extremes.take(values[i], codes);
  for (R_xlen_t i = 0; i < ranged && !extremes.is_settled(); ++i) extremes.take(values[i], codes);
  return extremes;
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

// For each site its least and greatest value, or NA for none, and 1 if either is an outlier.
// A site is a column, unless `sites` gives the site of each entry of a single column.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cpp_site_extremes(SEXP source, const Rcpp::IntegerVector& sites, int n_sites,
                                      const std::vector<double>& codes) {
  Columns columns(source);
  const bool is_long = sites.size() > 0;
  if (is_long ? columns.count() != 1 || columns.length(0) != sites.size()
              : columns.count() != n_sites) {
    Rcpp::stop("The columns do not match the sites.");
  }
  std::vector<Extremes> extremes(n_sites);
  for (int j = 0; j < columns.count(); ++j) {
    const double* values = columns.read(j);
    for (const int site : sites) {
      if (site >= 1 && site <= n_sites) extremes[site - 1].take(*values, codes);
      ++values;
    }
    if (!is_long) extremes[j] = column_extremes(values, columns.length(j), codes);
  }
  Rcpp::NumericMatrix ends(3, n_sites);
  for (int j = 0; j < n_sites; ++j) extremes[j].write(&ends(0, j));
  return ends;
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
