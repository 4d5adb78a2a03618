// What waivers and baselines need to know of one result in a results document, of this version or an earlier one.
#pragma once

#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

namespace lark {

using Document = nlohmann::ordered_json;

struct FindingRecord {
  std::string id;  // empty in results of the first release
  std::string kind;
  std::string file;  // without its folder
  int line = 0;
  std::string buffer;   // without line numbers
  std::string message;  // the same
};

struct TaskRecord {
  // Throws nlohmann::json::exception if a key is missing or has another type.
  explicit TaskRecord(const Document& result);

  bool is_accepted() const { return verdict == "proved" || verdict == "safe"; }

  std::string id;  // empty in results of the first release
  std::string name;
  std::string path;
  std::string device;
  std::string library;
  std::string verdict;
  std::string trust;
  std::string claim;
  std::string search_outcome;
  nlohmann::json sizes;     // those that fail, if a search has found a fault
  nlohmann::json smallest;  // the failing sizes of its ranges, or null
  bool is_smallest_sure = false;
  nlohmann::json searched = nlohmann::json::object();  // the ranges that were searched to the end, or to a fault
  std::set<std::string> kernels;                       // without template arguments
  std::vector<std::string> assumptions;
  std::vector<FindingRecord> findings;
};

// The result with only the keys that a TaskRecord is made of.
Document abridged_result(const Document& result);

// Whether the result says nothing of its task: the library, a file or the farm was missing, or the run was ended.
bool was_cut_short(const Document& result);

// "tensor made at a.py" for "tensor made at a.py:12". Buffers and messages name places so.
std::string without_line_numbers(std::string text);

// Empty if the key is missing or null.
std::string text_at(const Document& object, const char* key);

}  // namespace lark
