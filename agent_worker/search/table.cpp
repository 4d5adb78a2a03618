// Tells Z3 about the elements of integer tensors, and completes its answer into whole tensors.
#include "agent_worker/search/table.h"

#include <algorithm>
#include <bit>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace lark::search {
namespace {

constexpr std::size_t kMostRuns = 256;
constexpr std::size_t kRepeatsKept = 8;

template <typename Join>
Term joined(std::vector<Term> terms, const Term& none, Join join) {
  for (std::size_t gap = 1; gap < terms.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < terms.size(); i += 2 * gap) terms[i] = join(terms[i], terms[i + gap]);
  }
  return terms.empty() ? none : terms[0];
}

// The ends, the extremes, and the first few repeated values.
std::set<std::int64_t> likely_indices(const Values& values) {
  const auto [least, greatest] = std::ranges::minmax_element(values);
  std::set<std::int64_t> places = {0, std::ssize(values) - 1, least - values.begin(), greatest - values.begin()};
  std::unordered_map<std::int64_t, std::int64_t> first_at;
  std::set<std::int64_t> repeated;
  for (std::int64_t i = 0; i < std::ssize(values) && repeated.size() < kRepeatsKept; ++i) {
    const auto [first, is_new] = first_at.emplace(values[i], i);
    if (!is_new && repeated.insert(values[i]).second) places.insert({first->second, i});
  }
  return places;
}

}  // namespace

Term all_of(std::vector<Term> terms) { return joined(std::move(terms), 1, std::logical_and<>()); }

Term any_of(std::vector<Term> terms) { return joined(std::move(terms), 0, std::logical_or<>()); }

Table::Table(std::size_t alloc, const Sexp& contents, Term count) : alloc_(alloc), count_(std::move(count)) {
  if (contents.name() == "values") {
    values_ = integer_cells(contents);
    find_runs();
    return;
  }
  domain_ = {contents[1].number(), contents[2].number(), std::nullopt, contents[4].flag(), contents[5].flag()};
  if (contents[3].name() != "none") domain_->padding = contents[3].integer();
  if (count_.is_constant() && domain_->high.is_constant() && domain_->low.is_constant())
    values_ = contents[6].integers();
  low_ = domain_->padding ? std::min<Int>(domain_->low->low, *domain_->padding) : domain_->low->low;
  high_ = domain_->padding ? std::max<Int>(domain_->high->high - 1, *domain_->padding) : domain_->high->high - 1;
}

void Table::close() {
  if (values_.empty()) return;
  domain_.reset();
  find_runs();
}

void Table::find_runs() {
  if (values_.empty()) return;
  const auto step_at = [&](std::int64_t i) {
    return i + 1 < std::ssize(values_) ? Int{values_[i + 1]} - values_[i] : 0;
  };
  for (std::int64_t i = 0; i < std::ssize(values_); ++i) {
    Run run{i, i, step_at(i)};
    while (i + 1 < std::ssize(values_) && step_at(i) == run.step) run.last = ++i;
    runs_.push_back(run);
  }
  if (runs_.size() > kMostRuns) {
    runs_are_all_ = false;
    const std::set<std::int64_t> places = likely_indices(values_);
    std::erase_if(runs_, [&](const Run& run) { return places.lower_bound(run.first) == places.upper_bound(run.last); });
  }
  low_ = std::ranges::min(values_);
  high_ = std::ranges::max(values_);
}

Term Table::at(const Term& index) const {
  if (!is_open() && index.is_constant() && 0 <= index->low && index->low < std::ssize(values_)) {
    return values_[static_cast<std::size_t>(index->low)];
  }
  if (!is_open() && runs_are_all_ && runs_.size() == 1)
    return values_[0] + minimum(maximum(index, 0), count_ - 1) * runs_[0].step;
  return Term::element(alloc_, index, low_, high_);
}

Term Table::in_some_run(const Term& element) const {
  const Term& index = element->operands[0];
  std::vector<Term> cases = {!below(index, count_)};
  for (const Run& run : runs_) {
    cases.push_back(run.first <= index && index <= run.last &&
                    equal(element, values_[run.first] + (index - run.first) * run.step));
  }
  return any_of(cases);
}

Term Table::is_padding(const Term& element) const { return domain_->padding ? equal(element, *domain_->padding) : 0; }

Term Table::domain_facts(const std::vector<Term>& elements) const {
  const Domain& domain = *domain_;
  // Without padding, strictly rising values need room for the elements between them.
  const bool needs_room = domain.distinct && domain.sorted && !domain.padding;
  std::vector<Term> all;
  for (const Term& a : elements) {
    const Term& i = a->operands[0];
    const Term counts = below(i, count_) && !is_padding(a);
    all.push_back(!counts ||
                  (domain.low + (needs_room ? i : 0) <= a && a + (needs_room ? count_ - 1 - i : 0) < domain.high));
    if (!domain.distinct && !domain.sorted) continue;
    for (const Term& b : elements) {
      const Term& j = b->operands[0];
      const Term apart = a.node() == b.node() ? 0 : counts && i < j && j < count_ && !is_padding(b);
      if (apart.is(0)) continue;
      all.push_back(!apart || (domain.sorted ? a + (needs_room ? j - i : Term(domain.distinct)) <= b : !equal(a, b)));
    }
  }
  return all_of(all);
}

Term Table::facts(const std::vector<Term>& elements) const {
  if (is_open()) return domain_facts(elements);
  std::vector<Term> all;
  all.reserve(elements.size());
  for (const Term& element : elements) all.push_back(runs_are_all_ ? in_some_run(element) : 1);
  return all_of(all);
}

Term Table::likely_places(const std::vector<Term>& elements) const {
  std::vector<Term> all;
  all.reserve(elements.size());
  for (const Term& element : elements) all.push_back(is_irregular() ? in_some_run(element) : 1);
  return all_of(all);
}

void Table::make_sorted(Values& values, const std::map<std::int64_t, std::int64_t>& fixed) const {
  const Domain& domain = *domain_;
  const Int gap = domain.distinct ? 1 : 0;
  // The most that each element may be, given the fixed ones after it.
  std::vector<Int> ceiling(values.size());
  Int most = domain.high->low - 1;
  for (std::int64_t i = std::ssize(values) - 1; i >= 0; --i) {
    if (values[i] == domain.padding) continue;
    ceiling[i] = fixed.contains(i) ? values[i] : most;
    most = ceiling[i] - gap;
  }
  Int least = domain.low->low;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (values[i] == domain.padding) continue;
    if (!fixed.contains(i) && ceiling[i] < least && domain.padding) {
      values[i] = *domain.padding;
      continue;
    }
    if (!fixed.contains(i))
      values[i] = static_cast<std::int64_t>(std::max(least, std::min<Int>(values[i], ceiling[i])));
    least = values[i] + gap;
  }
}

void Table::make_distinct(Values& values, const std::map<std::int64_t, std::int64_t>& fixed) const {
  std::unordered_set<std::int64_t> used;
  for (const auto& entry : fixed) used.insert(entry.second);
  std::vector<std::int64_t> clashing;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (!fixed.contains(i) && values[i] != domain_->padding && !used.insert(values[i]).second) clashing.push_back(i);
  }
  auto spare = static_cast<std::int64_t>(domain_->low->low);
  for (std::int64_t i : clashing) {
    while (used.contains(spare)) ++spare;
    values[i] = spare < domain_->high->low ? spare++ : domain_->padding.value_or(values[i]);
  }
}

Values Table::complete(Values wanted, const std::map<std::int64_t, std::int64_t>& fixed) const {
  for (const auto& [index, value] : fixed) wanted.at(index) = value;
  if (domain_->sorted) {
    make_sorted(wanted, fixed);
  } else if (domain_->distinct) {
    make_distinct(wanted, fixed);
  }
  return wanted;
}

Values Table::boundary_values(int style, std::mt19937_64& random) const {
  const auto low = static_cast<std::int64_t>(domain_->low->low);
  const auto last = static_cast<std::int64_t>(domain_->high->low - 1);
  const std::int64_t padding = domain_->padding.value_or(low);
  const auto between = [&](std::int64_t a, std::int64_t b) {
    return std::uniform_int_distribution(a, std::max(a, b))(random);
  };
  const auto near_power = [&] {
    const std::int64_t power =
        std::int64_t{1} << between(0, std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(last, 1))) - 1);
    return std::max(low, std::min(last, power + between(-1, 1)));
  };
  Values values(values_.size());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const std::int64_t spread = domain_->distinct ? i : 0;
    const std::int64_t extremes[] = {low, last, padding};
    const std::int64_t by_style[] = {std::min(last, low + spread),
                                     std::max(low, last - spread),
                                     padding,
                                     i % 2 == 0 ? between(low, last) : padding,
                                     extremes[between(0, 2)],
                                     near_power(),
                                     near_power()};
    values[i] = style < std::ssize(by_style) ? by_style[style] : between(low, last);
  }
  if (domain_->sorted && !domain_->padding) std::ranges::sort(values);
  return values;
}

}  // namespace lark::search
