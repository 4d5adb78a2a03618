// The integer tensors that a task starts with, constant or open. Z3 sees only the elements that a question reads.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "agent_worker/search/sexp.h"

namespace lark::search {

using Values = std::vector<std::int64_t>;

class Table {
 public:
  // From an allocation's `(values …)` or `(integers …)`.
  Table(std::size_t alloc, const Sexp& contents, Term count);

  Term at(const Term& index) const;

  bool is_open() const { return domain_.has_value(); }
  // From now on it holds its example.
  void close();
  // The example, if it is open.
  const Values& values() const { return values_; }
  const Term& count() const { return count_; }

  // What holds of these `elements`, which come from `at`, whatever the tensor's contents.
  Term facts(const std::vector<Term>& elements) const;
  // A long, irregular constant is too much for Z3. This keeps `elements` to its likeliest places.
  Term likely_places(const std::vector<Term>& elements) const;
  bool is_irregular() const { return !is_open() && !runs_are_all_; }

  // Contents of an open tensor that have the `fixed` elements, and are otherwise as near to `wanted` as may be.
  Values complete(Values wanted, const std::map<std::int64_t, std::int64_t>& fixed) const;

  // Contents that bugs hide behind: extremes, padding, and lengths around a power of two. `complete` them.
  static constexpr int kStyles = 10;
  Values boundary_values(int style, std::mt19937_64& random) const;

 private:
  struct Domain {
    Term low;
    Term high;  // Exclusive.
    std::optional<std::int64_t> padding;
    bool distinct;
    bool sorted;
  };

  // Elements `first` to `last` step evenly.
  struct Run {
    std::int64_t first;
    std::int64_t last;
    Int step;
  };

  void find_runs();
  Term in_some_run(const Term& element) const;
  Term is_padding(const Term& element) const;
  Term domain_facts(const std::vector<Term>& elements) const;
  void make_sorted(Values& values, const std::map<std::int64_t, std::int64_t>& fixed) const;
  void make_distinct(Values& values, const std::map<std::int64_t, std::int64_t>& fixed) const;

  std::size_t alloc_;
  Term count_;
  std::optional<Domain> domain_;
  Values values_;
  std::vector<Run> runs_;
  bool runs_are_all_ = true;
  Int low_ = 0;
  Int high_ = 0;
};

// All of these, as a balanced tree.
Term all_of(std::vector<Term> terms);
Term any_of(std::vector<Term> terms);

}  // namespace lark::search
