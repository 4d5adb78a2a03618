// Follows braces and conditionals, and reads the heading that follows each marker.
#include "cli/scan/cuda_source.h"

#include <algorithm>
#include <map>
#include <span>

#include "cli/scan/tokens.h"

namespace lark::scan {
namespace {

using TokenSpan = std::span<const Token>;

struct Heading {
  const Token* name = nullptr;
  std::size_t body = 0;  // the position of its `{`, or 0 if it has none
};

bool is_attribute(std::string_view word) {
  return (word.starts_with("__") && (word.ends_with("__") || word == "__declspec")) || word == "noexcept" ||
         word == "decltype" || word == "alignas" || word == "throw";
}

bool looks_like_macro(std::string_view word) {
  return std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
}

// The name in `name(` or `name<...>(`.
const Token* called_at(TokenSpan tokens, std::size_t start, std::size_t parenthesis) {
  std::size_t at = parenthesis - 1;
  for (int depth = 0; at > start && (depth > 0 || tokens[at].is('>')); --at) {
    depth += tokens[at].is('>') - tokens[at].is('<');
  }
  return at > start && tokens[at].kind == Token::kName && !is_attribute(tokens[at].text) ? &tokens[at] : nullptr;
}

// Attributes and the return type can have parentheses too, so the name is the last one before any.
Heading heading_after(TokenSpan tokens, std::size_t marker) {
  Heading heading;
  bool is_named = false;
  int depth = 0;
  for (std::size_t at = marker + 1; at < tokens.size() && depth >= 0 && !tokens[at].is(';'); ++at) {
    const Token& token = tokens[at];
    if (depth == 0 && token.is('{')) {
      heading.body = at;
      break;
    }
    is_named |= heading.name != nullptr && (token.is("requires") || token.is(tokens[marker].text));
    if (const Token* name = depth == 0 && !is_named && token.is('(') ? called_at(tokens, marker, at) : nullptr) {
      if (heading.name == nullptr || looks_like_macro(heading.name->text) || !looks_like_macro(name->text)) {
        heading.name = name;
      }
    }
    depth += (token.is('(') || token.is('[')) - (token.is(')') || token.is(']'));
  }
  return heading;
}

// The tokens of a `#define`, from that word on, or none.
std::vector<Token> macro_in(const Token& directive) {
  std::vector<Token> tokens = cpp_tokens(directive.text, directive.line).all;
  if (tokens.size() < 3 || !tokens[0].is("define")) tokens.clear();
  return tokens;
}

class CudaFile {
 public:
  CudaFile(Tokens tokens, const Markers& markers, const std::string& language)
      : tokens_(std::move(tokens.all)), markers_(markers), language_(language) {
    found_.flaw = tokens.flaw;
  }

  Definitions run() {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      if (token.kind == Token::kDirective) {
        directive(token);
      } else if (is_dropped()) {
        continue;
      } else if (token.kind == Token::kName) {
        word(at);
      } else if (token.is('{')) {
        open(at);
      } else if (token.is('}')) {
        close(token.line);
      }
    }
    for (const Scope& scope : scopes_) {
      if (!scope.kernels.empty() && !found_.flaw) found_.flaw = Flaw{scope.line, "this kernel's body never ends"};
    }
    return std::move(found_);
  }

 private:
  struct Scope {
    std::string prefix;  // "name::" for a namespace
    int line;
    std::vector<std::size_t> kernels;  // whose body it is; branches of a conditional can give it several headings
  };
  struct Conditional {
    std::vector<Scope> before;
    bool is_dropped;
  };

  bool is_dropped() const { return !conditionals_.empty() && conditionals_.back().is_dropped; }
  bool is_marker(const Token& token) const { return token.kind == Token::kName && markers_.contains(token.text); }

  void directive(const Token& token) {
    const std::vector<Token> words = cpp_tokens(token.text, token.line).all;
    const std::string_view name = words.empty() ? "" : words[0].text;
    if (name.starts_with("if")) {
      conditionals_.push_back({scopes_, is_dropped() || (words.size() == 2 && words[1].text == "0")});
    } else if (name.starts_with("el") && !conditionals_.empty()) {
      scopes_ = conditionals_.back().before;
      conditionals_.back().is_dropped = conditionals_.size() > 1 && conditionals_.end()[-2].is_dropped;
    } else if (name == "endif" && !conditionals_.empty()) {
      conditionals_.pop_back();
    } else if (name == "define" && !is_dropped()) {
      macro(words);
    }
  }

  // A kernel that a macro defines is written once, however often the macro is used.
  void macro(const std::vector<Token>& words) {
    for (std::size_t at = 2; at < words.size(); ++at) {
      const Heading heading = is_marker(words[at]) ? heading_after(words, at) : Heading();
      if (heading.name == nullptr || heading.body == 0) continue;
      const TokenSpan before = TokenSpan(words).first(at);
      const auto parameters_end = std::ranges::find_if(before, [](const Token& word) { return word.is(')'); });
      const bool is_parameter =
          std::any_of(before.begin(), parameters_end, [&](const Token& word) { return word.is(heading.name->text); });
      const bool varies = is_parameter || heading.name[-1].is('#');
      macros_.emplace(words[1].text, found_.kernels.size());
      add(varies ? words[1].text : heading.name->text, heading.name->line, {words[0].line, words.back().line});
    }
  }

  void word(std::size_t at) {
    const Token& token = tokens_[at];
    for (auto [use, end] = macros_.equal_range(token.text); use != end; ++use) {
      found_.kernels[use->second].spans.push_back({token.line, end_of_use(at)});
    }
    if (!is_marker(token)) return;
    const Heading heading = heading_after(tokens_, at);
    if (heading.name == nullptr || heading.body == 0) return;
    bodies_.emplace(heading.body, found_.kernels.size());
    add(heading.name->text, heading.name->line, {token.line, tokens_[heading.body].line});
  }

  int end_of_use(std::size_t at) const {
    if (at + 1 == tokens_.size() || !tokens_[at + 1].is('(')) return tokens_[at].line;
    for (int depth = 0; ++at < tokens_.size();) {
      depth += tokens_[at].is('(') - tokens_[at].is(')');
      if (depth == 0) return tokens_[at].line;
    }
    return tokens_.back().line;
  }

  void add(std::string_view name, int line, Span span) {
    std::string qualified;
    for (const Scope& scope : scopes_) qualified += scope.prefix;
    found_.kernels.push_back({qualified.append(name), language_, line, {span}});
  }

  void open(std::size_t at) {
    Scope scope{"", tokens_[at].line, {}};
    for (auto [body, end] = bodies_.equal_range(at); body != end; ++body) scope.kernels.push_back(body->second);
    std::size_t start = at;
    while (start > 0 && !tokens_[start].is("namespace") &&
           (tokens_[start - 1].kind == Token::kName || tokens_[start - 1].is(':'))) {
      --start;
    }
    if (tokens_[start].is("namespace")) {
      while (++start < at) {
        if (tokens_[start].kind == Token::kName) scope.prefix.append(tokens_[start].text).append("::");
      }
    }
    scopes_.push_back(std::move(scope));
  }

  void close(int line) {
    if (scopes_.empty()) return;
    for (const std::size_t kernel : scopes_.back().kernels) found_.kernels[kernel].spans.front().last = line;
    scopes_.pop_back();
  }

  std::vector<Token> tokens_;
  const Markers& markers_;
  const std::string& language_;
  std::vector<Scope> scopes_;
  std::vector<Conditional> conditionals_;
  std::multimap<std::size_t, std::size_t> bodies_;       // from the position of a `{` to its kernels
  std::multimap<std::string_view, std::size_t> macros_;  // from a macro to the kernels that it defines
  Definitions found_;
};

// Whether the line that holds this position, with those that it continues, begins with `#`.
bool is_in_directive(std::string_view text, std::size_t at) {
  std::size_t start = text.rfind('\n', at);
  while (start != std::string_view::npos &&
         (text.substr(0, start).ends_with('\\') || text.substr(0, start).ends_with("\\\r"))) {
    start = text.rfind('\n', start - 1);
  }
  return text[text.find_first_not_of(" \t\xEF\xBB\xBF", start + 1)] == '#';
}

}  // namespace

void add_markers(std::string_view text, Markers& markers) {
  std::size_t at = text.find(kGlobal);
  while (at != std::string_view::npos && !is_in_directive(text, at)) at = text.find(kGlobal, at + 1);
  if (at == std::string_view::npos) return;
  for (const Token& token : cpp_tokens(text).all) {
    if (token.kind != Token::kDirective) continue;
    const std::vector<Token> words = macro_in(token);
    const auto global = std::ranges::find_if(words, [](const Token& word) { return word.is(kGlobal); });
    const auto ends_heading = [](const Token& word) { return word.is(';') || word.is('{'); };
    if (global == words.end() || std::ranges::any_of(words, ends_heading)) continue;
    const Token* name = heading_after(words, global - words.begin()).name;
    if (name == nullptr || looks_like_macro(name->text)) markers.emplace(words[1].text);
  }
}

Definitions cuda_kernels(std::string_view text, const Markers& markers, const std::string& language, int first_line) {
  const auto is_used = [&](const std::string& marker) { return text.find(marker) != std::string_view::npos; };
  if (std::ranges::none_of(markers, is_used)) return {};
  return CudaFile(cpp_tokens(text, first_line), markers, language).run();
}

}  // namespace lark::scan
