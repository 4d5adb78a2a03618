// Reads logical lines: first for imports and aliases, then for definitions, then for uses.
#include "cli/scan/python_source.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <unordered_map>

#include "cli/scan/cuda_source.h"
#include "cli/scan/tokens.h"

namespace lark::scan {
namespace {

using Line = std::span<const Token>;

// A decorator whose full name has this word in it and this ending makes a GPU function. The first row that fits wins.
struct Spelling {
  std::string_view word;
  std::string_view ending;
  std::string_view language;
};
constexpr auto kSpellings = std::to_array<Spelling>({{"gluon", "jit", "gluon"},
                                                     {"triton", "jit", "triton"},
                                                     {"triton", "JITFunction", "triton"},
                                                     {"cute", ".kernel", "cute-dsl"},
                                                     {"tilelang", "jit", "tilelang"},
                                                     {"", ".prim_func", "tilelang"},
                                                     {"helion", ".kernel", "helion"},
                                                     {"flydsl", ".kernel", "flydsl"},
                                                     {"cuda.tile", ".kernel", "cutile"},
                                                     {"numba", "cuda.jit", "numba"},
                                                     {"warp.", ".kernel", "warp"},
                                                     {"taichi", ".kernel", "taichi"}});

// A file with none of these defines and launches no kernel, so it is only checked for flaws.
constexpr auto kTelltales =
    std::to_array<std::string_view>({"triton", "jit", ".kernel", "import kernel", "prim_func", "](", kGlobal});

bool has_word(std::string_view name, std::string_view word) { return name.find(word) != std::string_view::npos; }

std::string_view language_of(std::string_view decorator) {
  for (const Spelling& spelling : kSpellings) {
    if (decorator.ends_with(spelling.ending) && has_word(decorator, spelling.word)) return spelling.language;
  }
  return {};
}

bool is_like_triton(std::string_view language) { return language == "triton" || language == "gluon"; }

// Advances `at` past `a.b.c`.
std::string dotted_name(Line line, std::size_t& at) {
  std::string name;
  for (; at < line.size(); ++at) {
    const bool wants_word = name.empty() || name.back() == '.';
    if (!line[at].is('.') && !(wants_word && line[at].kind == Token::kName && !line[at].is("import"))) break;
    name += line[at].text;
  }
  return name;
}

class PythonReader {
 public:
  explicit PythonReader(Tokens tokens) : tokens_(std::move(tokens.all)) {
    file_.others.flaw = tokens.flaw;
    for (auto start = tokens_.begin(); start != tokens_.end();) {
      const auto ends_it = [](const Token& token) { return token.indent >= 0; };
      const auto end = std::find_if(start + 1, tokens_.end(), ends_it);
      lines_.emplace_back(start, end);
      start = end;
    }
  }

  PythonFile run() {
    for (const Line line : lines_) is_import(line) ? read_import(line) : read_alias(line);
    for (std::size_t number = 0; number < lines_.size(); ++number) read_structure(number);
    close_blocks(0, lines_.size());
    for (const Line line : lines_) read_wrapping(line);
    collect();
    return std::move(file_);
  }

 private:
  // A function or a class.
  struct Block {
    std::string name;
    std::string_view identifier;
    std::string_view language;
    int first_line = 0;
    std::size_t heading = 0;  // positions in `lines_`
    std::size_t end = 0;
    bool returns_value = false;
  };

  static bool is_import(Line line) { return line[0].is("import") || line[0].is("from"); }

  // The name at `at`, as its imports spell it.
  std::string resolved(Line line, std::size_t& at) const {
    std::string name = dotted_name(line, at);
    const std::size_t dot = std::min(name.find('.'), name.size());
    const auto alias = aliases_.find(std::string_view(name).substr(0, dot));
    return alias == aliases_.end() ? name : name.replace(0, dot, alias->second);
  }

  void read_import(Line line) {
    std::size_t at = 1;
    const std::string module = line[0].is("from") ? dotted_name(line, at) + "." : "";
    while (at < line.size() && !line[at].is(';')) {
      const std::string_view first = line[at].text;
      const std::string name = dotted_name(line, at);
      const bool is_renamed = at + 1 < line.size() && line[at].is("as");
      if (name.empty()) {
        ++at;
      } else if (is_renamed) {
        aliases_[line[at + 1].text] = module + name;
        at += 2;
      } else {
        aliases_[first] = module + std::string(first);
      }
    }
  }

  // `jit = triton.jit`, `triton.jit(debug=True)` or `partial(triton.jit, debug=True)`.
  void read_alias(Line line) {
    if (line.size() < 3 || line[0].kind != Token::kName || !line[1].is('=')) return;
    std::size_t at = 2;
    std::string name = resolved(line, at);
    if (name.ends_with("partial") && ++at < line.size()) name = resolved(line, at);
    if (!language_of(name).empty() && !wrapped_at(line, at)) aliases_[line[0].text] = name;
  }

  // The function in `(function ...)` or `(options)(function)`, if a call begins at `at`.
  static const Token* wrapped_at(Line line, std::size_t at) {
    while (at + 2 < line.size() && line[at].is('(')) {
      if (line[at + 1].kind == Token::kName && !line[at + 2].is('=')) return &line[at + 1];
      for (int depth = 1; ++at < line.size() && depth > 0;) depth += line[at].is('(') - line[at].is(')');
    }
    return nullptr;
  }

  void read_structure(std::size_t number) {
    const Line line = lines_[number];
    close_blocks(line[0].indent, number);
    if (line[0].is('@')) {
      std::size_t at = 1;
      if (next_.first_line == 0) next_.first_line = line[0].line;
      if (const auto language = language_of(resolved(line, at)); !language.empty()) next_.language = language;
      return;
    }
    Block block = std::exchange(next_, {});
    const std::size_t keyword = line[0].is("async") ? 1 : 0;
    if (keyword + 1 < line.size() && (line[keyword].is("def") || line[keyword].is("class"))) {
      block.identifier = line[keyword + 1].text;
      block.name = (open_.empty() ? "" : blocks_[open_.back()].name + ".").append(block.identifier);
      block.heading = number;
      if (block.first_line == 0) block.first_line = line[0].line;
      open_.push_back(blocks_.size());
      blocks_.push_back(block);
    }
    if (!open_.empty()) read_body(line, blocks_[open_.back()]);
  }

  // Only Triton code asks for its program's id, whatever has decorated it.
  void read_body(Line line, Block& block) const {
    for (std::size_t at = 0; at + 1 < line.size(); ++at) {
      block.returns_value |= line[at].is("return") && !line[at + 1].is("None") && !line[at + 1].is(';');
      if (at < 2 || !line[at].is("program_id") || !line[at + 1].is('(') || !block.language.empty()) continue;
      std::size_t start = at;
      while (start >= 2 && line[start - 1].is('.')) start -= 2;
      const std::string name = resolved(line, start);
      if (has_word(name, "triton")) block.language = has_word(name, "gluon") ? "gluon" : "triton";
    }
  }

  void close_blocks(int indent, std::size_t end) {
    for (; !open_.empty() && lines_[blocks_[open_.back()].heading][0].indent >= indent; open_.pop_back()) {
      blocks_[open_.back()].end = end;
    }
  }

  void read_wrapping(Line line) {
    for (std::size_t at = 0; at + 1 < line.size(); ++at) {
      if (line[at].kind != Token::kName || !(line[at + 1].is('.') || line[at + 1].is('('))) continue;
      if (!aliases_.contains(line[at].text) && !has_word(line[at].text, "triton")) continue;
      const std::string_view language = language_of(resolved(line, at));
      if (const Token* function = language.empty() ? nullptr : wrapped_at(line, at)) {
        for (Block& block : blocks_) {
          if (block.identifier == function->text && block.language.empty()) block.language = language;
        }
      }
    }
  }

  void collect() {
    std::vector<bool> on_device(lines_.size());
    std::size_t end_of_outer = 0;
    for (const Block& block : blocks_) {
      if (block.language.empty()) continue;
      const Line heading = lines_[block.heading];
      const Definition definition{block.name,
                                  std::string(block.language),
                                  heading[0].line,
                                  {{block.first_line, lines_[block.end - 1].back().line}}};
      if (is_like_triton(block.language)) {
        file_.functions.push_back({definition, std::string(block.identifier), block.returns_value});
        own_.insert(block.identifier);
        for (std::size_t number = block.heading; number < block.end; ++number) on_device[number] = true;
      } else if (block.heading >= end_of_outer) {  // TileLang has a decorator on the kernel and on its maker
        file_.others.kernels.push_back(definition);
        end_of_outer = block.end;
      }
    }
    for (std::size_t number = 0; number < lines_.size(); ++number) {
      if (!is_import(lines_[number])) read_uses(lines_[number], on_device[number]);
    }
  }

  void read_uses(Line line, bool on_device) {
    const auto side = on_device ? &NameUses::on_device : &NameUses::on_host;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const Token& token = line[at];
      if (token.kind == Token::kString && line.size() > 1) read_cuda(token);
      if (token.kind != Token::kName || (at > 0 && line[at - 1].is("def"))) continue;
      const bool is_member = at > 1 && line[at - 1].is('.');
      const bool is_launch = at + 1 < line.size() && line[at + 1].is('[');
      if (own_.contains(token.text)) {
        (file_.own.*side).emplace(token.text);
      } else if (is_member) {
        if ((on_device || is_launch) && aliases_.contains(line[at - 2].text))
          (file_.imported.*side).emplace(token.text);
      } else if (const auto alias = aliases_.find(token.text); alias != aliases_.end()) {
        (file_.imported.*side).insert(alias->second.substr(alias->second.rfind('.') + 1));
      }
    }
  }

  // As for `load_inline`.
  void read_cuda(const Token& string) {
    static const Markers markers = {std::string(kGlobal)};
    for (Definition& kernel : cuda_kernels(string.text, markers, "cuda", string.line).kernels) {
      file_.others.kernels.push_back(std::move(kernel));
    }
  }

  std::vector<Token> tokens_;
  std::vector<Line> lines_;
  std::unordered_map<std::string_view, std::string> aliases_;
  std::vector<Block> blocks_;
  std::vector<std::size_t> open_;
  Block next_;  // what the decorators so far say
  std::unordered_set<std::string_view> own_;
  PythonFile file_;
};

}  // namespace

PythonFile read_python(std::string_view text) {
  Tokens tokens = python_tokens(text);
  const auto is_there = [&](std::string_view word) { return has_word(text, word); };
  if (std::ranges::none_of(kTelltales, is_there)) tokens.all.clear();
  return PythonReader(std::move(tokens)).run();
}

bool is_kernel(const JitFunction& function, const NameUses& own, const NameUses& imported) {
  const std::string& name = function.identifier;
  if (function.returns_value) return false;
  if (own.on_host.contains(name)) return true;
  if (own.on_device.contains(name) || imported.on_device.contains(name)) return imported.on_host.contains(name);
  return true;
}

}  // namespace lark::scan
