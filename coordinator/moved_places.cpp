// One pass from the left, since a new place may be another old one.
#include "coordinator/moved_places.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace lark {
namespace {

std::vector<std::string> spelt_out(const pb::Places& places) {
  std::vector<std::string> texts;
  for (int i = 0; i < std::min(places.lines_size(), places.file_numbers_size()); ++i) {
    const auto file = static_cast<int>(places.file_numbers(i));
    texts.push_back(
        fmt::format("{}:{}", file >= 0 && file < places.files_size() ? places.files(file) : "", places.lines(i)));
  }
  return texts;
}

}  // namespace

std::string with_moved_places(const std::string& sentence, const pb::Places& old_places, const pb::Places& new_places) {
  const std::vector<std::string> from = spelt_out(old_places);
  const std::vector<std::string> to = spelt_out(new_places);
  std::string moved;
  for (std::size_t at = 0; at < sentence.size();) {
    const auto starts_here = [&](const std::string& place) {
      return sentence.compare(at, place.size(), place) == 0 &&
             std::isdigit(static_cast<unsigned char>(sentence[at + place.size()])) == 0;
    };
    const auto number = static_cast<std::size_t>(std::ranges::find_if(from, starts_here) - from.begin());
    if (number < std::min(from.size(), to.size())) {
      moved += to[number];
      at += from[number].size();
    } else {
      moved += sentence[at++];
    }
  }
  return moved;
}

}  // namespace lark
