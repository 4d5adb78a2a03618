// The walk through ranges. A position counts steps from a range's low end.
#include "coordinator/range_search.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

namespace lark {
namespace {

using Move = std::variant<pb::Point, pb::SizeQuestion, RangesDone>;

constexpr std::int64_t kFewEnoughToTryAll = 8;
constexpr std::int64_t kFirstPositions = 3;
constexpr std::int64_t kWorthAskingZ3 = 64;  // over fewer positions, bisection takes no more captures than Z3's samples
// Just past common block sizes, where tails are ragged and loops run twice.
constexpr std::array<std::int64_t, 4> kLadder = {33, 129, 1025, 65537};

// From there on sizes double: an overflow can vanish again at twice its size, where Triton makes a stride 64 bits wide.
std::vector<std::int64_t> ladder() {
  std::vector<std::int64_t> sizes(kLadder.begin(), kLadder.end());
  while (sizes.back() < (std::int64_t{1} << 32)) sizes.push_back(2 * sizes.back() - 1);
  return sizes;
}

std::int64_t position_of(const pb::SizeRange& range, std::int64_t size) { return (size - range.low()) / range.step(); }

std::int64_t size_at(const pb::SizeRange& range, std::int64_t position) {
  return range.low() + range.step() * std::clamp<std::int64_t>(position, 0, position_of(range, range.high()));
}

pb::Point moved(pb::Point point, int axis, std::int64_t size) {
  point.set_sizes(axis, size);
  return point;
}

bool same_point(const pb::Point& a, const pb::Point& b) { return std::ranges::equal(a.sizes(), b.sizes()); }

class Walk {
 public:
  Walk(const pb::Task& task, const pb::RangeState& state)
      : ranges_(task.ranges()), state_(state), is_brief_(!task.searches().empty()) {}

  Move find_a_failure() const {
    std::int64_t longest = 0;
    for (const pb::SizeRange& range : ranges_) longest = std::max(longest, position_of(range, range.high()) + 1);
    const std::int64_t first_positions = is_brief_ ? 0 : kFirstPositions;
    for (std::int64_t position = 0; position < (longest <= kFewEnoughToTryAll ? longest : first_positions);
         ++position) {
      pb::Point point = on_each_axis([&](const pb::SizeRange&) { return position; });
      if (!passed(point)) return point;
    }
    const pb::Point top = on_each_axis([&](const pb::SizeRange&) { return longest; });
    const auto varies = [](const pb::SizeRange& range) { return range.low() < range.high(); };
    if (std::ranges::count_if(ranges_, varies) == 1 && longest > kWorthAskingZ3) {
      const auto axis = static_cast<int>(std::ranges::find_if(ranges_, varies) - ranges_.begin());
      if (!state_.hints().contains(axis)) return question(axis, top);
      if (const auto size = hinted(axis); size && !passed(moved(top, axis, *size))) return moved(top, axis, *size);
    }
    const bool z3_saw_all =
        std::ranges::any_of(state_.hints(), [](const auto& hint) { return hint.second.complete(); });
    for (const std::int64_t size : ladder()) {
      if (is_brief_ && (z3_saw_all || size < kLadder.back())) continue;
      pb::Point point = on_each_axis([&](const pb::SizeRange& range) { return position_of(range, size - 1) + 1; });
      if (!passed(point)) return point;
    }
    return passed(top) ? Move(RangesDone{}) : top;
  }

  // Nothing if the failing point is already the smallest on this axis.
  std::optional<Move> shrink(int axis) const {
    const pb::SizeRange& range = ranges_[axis];
    const pb::Point& failing = state_.failing();
    const auto at = [&](std::int64_t position) { return moved(failing, axis, size_at(range, position)); };
    const std::int64_t bad = position_of(range, failing.sizes(axis));
    std::int64_t good = -1;
    for (const pb::Point& point : state_.passed()) {
      const std::int64_t position = position_of(range, point.sizes(axis));
      if (position < bad && same_point(point, at(position))) good = std::max(good, position);
    }
    if (good + 1 == bad) return std::nullopt;
    if (good < 0) return at(0);
    if (bad - good > kWorthAskingZ3 && !state_.hints().contains(axis)) return question(axis, failing);
    if (const auto size = hinted(axis)) {
      const std::int64_t position = position_of(range, *size);
      if (position == bad) return at(bad - 1);  // the hint is a guess, so see that it holds
      if (good < position && position < bad) return at(position);
    }
    return at(good + (bad - good) / 2);
  }

  pb::Smallest::Method method() const {
    bool all_tried = ranges_.size() == 1;
    bool all_vouched_for = true;
    bool all_lowest = true;
    for (int axis = 0; axis < ranges_.size(); ++axis) {
      const std::int64_t size = state_.failing().sizes(axis);
      const auto below = [&](const pb::Point& point) { return point.sizes(axis) < size; };
      const bool lowest = size == ranges_[axis].low();
      all_lowest &= lowest;
      all_tried &= std::ranges::count_if(state_.passed(), below) == position_of(ranges_[axis], size);
      all_vouched_for &= lowest || (hinted(axis) == size && state_.hints().at(axis).complete());
    }
    if (all_tried || all_lowest) return pb::Smallest::EXHAUSTIVE;
    return all_vouched_for ? pb::Smallest::Z3 : pb::Smallest::BISECTION;
  }

 private:
  template <typename Position>
  pb::Point on_each_axis(Position position) const {
    pb::Point point;
    for (const pb::SizeRange& range : ranges_) point.add_sizes(size_at(range, position(range)));
    return point;
  }

  bool passed(const pb::Point& point) const {
    return std::ranges::any_of(state_.passed(), [&](const pb::Point& other) { return same_point(point, other); });
  }

  // The agent is not trusted to stay in the range.
  std::optional<std::int64_t> hinted(int axis) const {
    const auto hint = state_.hints().find(axis);
    if (hint == state_.hints().end() || !hint->second.has_size()) return std::nullopt;
    const std::int64_t size = hint->second.size();
    return is_in_range(ranges_[axis], size) ? std::optional(size) : std::nullopt;
  }

  pb::SizeQuestion question(int axis, const pb::Point& base) const {
    pb::SizeQuestion question;
    question.set_axis(axis);
    *question.mutable_range() = ranges_[axis];
    question.mutable_range()->set_high(base.sizes(axis));
    *question.mutable_base() = base;
    return question;
  }

  const google::protobuf::RepeatedPtrField<pb::SizeRange>& ranges_;
  const pb::RangeState& state_;
  bool is_brief_;
};

}  // namespace

bool is_in_range(const pb::SizeRange& range, std::int64_t size) {
  return range.low() <= size && size <= range.high() && (size - range.low()) % range.step() == 0;
}

bool is_untried(const pb::Task& task, const pb::RangeState& state, const pb::Point& point) {
  return !task.ranges().empty() && std::ranges::equal(task.ranges(), point.sizes(), is_in_range) &&
         std::ranges::none_of(state.passed(), [&](const pb::Point& other) { return same_point(point, other); });
}

Move next_in_ranges(const pb::Task& task, pb::RangeState& state) {
  const Walk walk(task, state);
  if (!state.has_failing()) return walk.find_a_failure();
  for (; static_cast<int>(state.axis()) < task.ranges_size(); state.set_axis(state.axis() + 1)) {
    if (const auto move = walk.shrink(static_cast<int>(state.axis()))) return *move;
  }
  return RangesDone{};
}

pb::Smallest smallest_of(const pb::Task& task, const pb::RangeState& state) {
  pb::Smallest smallest;
  *smallest.mutable_point() = state.failing();
  smallest.set_method(Walk(task, state).method());
  return smallest;
}

std::string show_point(const pb::Task& task, const pb::Point& point) {
  std::vector<std::string> sizes;
  sizes.reserve(point.sizes_size());
  for (int axis = 0; axis < point.sizes_size(); ++axis) {
    sizes.push_back(fmt::format("{}={}", task.ranges(axis).name(), point.sizes(axis)));
  }
  return fmt::to_string(fmt::join(sizes, ", "));
}

std::string show_points(const pb::Task& task, const google::protobuf::RepeatedPtrField<pb::Point>& points) {
  std::vector<std::string> shown;
  for (const pb::Point& point : points) shown.push_back(show_point(task, point));
  return fmt::to_string(fmt::join(shown, "; "));
}

}  // namespace lark
