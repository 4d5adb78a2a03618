// Comments, strings, brackets and line ends.
#include "cli/scan/tokens.h"

#include <algorithm>
#include <string>

namespace lark::scan {
namespace {

constexpr int kTabWidth = 8;
constexpr int kMostNestedStrings = 100;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_quote(char c) { return c == '"' || c == '\''; }
bool is_in_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || (c & 0x80) != 0;
}

class Lexer {
 protected:
  Lexer(std::string_view text, int line) : at_(text.data()), end_(at_ + text.size()), line_(line) {
    if (text.starts_with("\xEF\xBB\xBF")) at_ += 3;
  }

  char peek(int ahead = 0) const { return end_ - at_ > ahead ? at_[ahead] : '\0'; }
  bool at_line_end() const { return at_ == end_ || *at_ == '\n' || *at_ == '\r'; }
  std::string_view rest() const { return {at_, end_}; }

  // One character, or one line end of any kind.
  void step() {
    if (at_ == end_) return;
    if (at_line_end()) ++line_;
    at_ += *at_ == '\r' && peek(1) == '\n' ? 2 : 1;
  }

  void step_over_escape() {
    if (*at_ == '\\') ++at_;
    step();
  }

  std::string_view name() {
    const char* start = at_;
    while (at_ < end_ && is_in_name(*at_)) ++at_;
    return {start, at_};
  }

  void note_flaw(int line, const std::string& reason) {
    if (!found_.flaw) found_.flaw = Flaw{line, reason};
  }

  const char* at_;
  const char* end_;
  int line_;
  Tokens found_;
};

class PythonLexer : Lexer {
 public:
  explicit PythonLexer(std::string_view text) : Lexer(text, 1) {}

  Tokens run() {
    while (at_ < end_) {
      const char c = *at_;
      if (c == ' ' || c == '\t' || c == '\f') {
        if (indent_ >= 0 && c != '\f') indent_ += c == ' ' ? 1 : kTabWidth - indent_ % kTabWidth;
        ++at_;
      } else if (is_in_name(c)) {
        word();
      } else if (at_line_end()) {
        if (open_.empty()) indent_ = 0;
        step();
      } else if (c == '#') {
        while (!at_line_end()) ++at_;
      } else if (c == '\\') {
        step_over_escape();
      } else if (is_quote(c)) {
        add_string(false);
      } else {
        mark();
      }
    }
    if (!open_.empty()) note_flaw(open_.back(), "this bracket is never closed");
    return std::move(found_);
  }

 private:
  void add(Token::Kind kind, std::string_view text, int line) {
    found_.all.push_back({kind, text, line, indent_});
    indent_ = -1;
  }

  bool is_prefix(std::string_view word) const {
    return is_quote(peek()) && word.size() <= 2 && word.find_first_not_of("rRbBuUfFtT") == std::string_view::npos;
  }
  static bool has_fields(std::string_view prefix) { return prefix.find_first_of("fFtT") != std::string_view::npos; }

  void word() {
    const std::string_view text = name();
    if (is_prefix(text)) return add_string(has_fields(text));
    add(is_digit(text.front()) ? Token::kOther : Token::kName, text, line_);
  }

  void mark() {
    const char c = *at_;
    if (c == '(' || c == '[' || c == '{') open_.push_back(line_);
    if (c == ')' || c == ']' || c == '}') {
      open_.empty() ? note_flaw(line_, "this bracket was never opened") : open_.pop_back();
    }
    if (c == '\0') note_flaw(line_, "the file holds a null byte");
    add(Token::kOther, {at_++, 1}, line_);
  }

  void add_string(bool is_formatted) {
    const int line = line_;
    add(Token::kString, string(is_formatted, 0), line);
  }

  std::string_view string(bool is_formatted, int nesting) {
    const int line = line_;
    const std::string_view quotes(at_, peek(1) == *at_ && peek(2) == *at_ ? 3 : 1);
    const char* start = at_ += quotes.size();
    while (at_ < end_ && (quotes.size() == 3 || !at_line_end())) {
      if (*at_ == quotes.front() && rest().starts_with(quotes)) {
        const std::string_view text(start, at_);
        at_ += quotes.size();
        return text;
      }
      if (is_formatted && *at_ == '{' && nesting < kMostNestedStrings) {
        peek(1) == '{' ? void(at_ += 2) : field(nesting);
      } else if (is_formatted && *at_ == '\\' && peek(1) == '{') {
        ++at_;
      } else {
        step_over_escape();
      }
    }
    note_flaw(line, "this string never ends");
    return {start, at_};
  }

  // The expression in an f-string's braces. What follows it is text again.
  void field(int nesting) {
    ++at_;
    for (int depth = 0; at_ < end_ && (depth > 0 || (*at_ != ':' && *at_ != '}'));) {
      const std::string_view word = name();
      if (is_quote(peek())) {
        string(is_prefix(word) && has_fields(word), nesting + 1);
      } else if (word.empty()) {
        depth += (*at_ == '(' || *at_ == '[' || *at_ == '{') - (*at_ == ')' || *at_ == ']' || *at_ == '}');
        step();
      }
    }
  }

  int indent_ = 0;         // -1 once the logical line has a token
  std::vector<int> open_;  // the line of each open bracket
};

class CppLexer : Lexer {
 public:
  CppLexer(std::string_view text, int line) : Lexer(text, line) {}

  Tokens run() {
    for (int last_line = 0; at_ < end_;) {
      const char* start = at_;
      const int line = line_;
      if (*at_ == ' ') {
        ++at_;
      } else if (*at_ == '#' && line != last_line) {
        for (++at_; !at_line_end();) lexeme();
        found_.all.push_back({Token::kDirective, {start + 1, at_}, line});
      } else if (const auto kind = lexeme()) {
        found_.all.push_back({*kind, {start, at_}, line});
        last_line = line_;
      }
    }
    return std::move(found_);
  }

 private:
  // Nothing for space and comments.
  std::optional<Token::Kind> lexeme() {
    const char c = *at_;
    if (is_digit(c)) {
      do name();
      while (peek() == '\'' && is_in_name(peek(1)) && ++at_ < end_);
      return Token::kOther;
    }
    if (is_in_name(c)) {
      const std::string_view word = name();
      if (peek() != '"' || !(word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R")) {
        return Token::kName;
      }
      skip_past(")" + std::string(rest().substr(1, rest().find('(') - 1)) + '"', "this raw string never ends");
      return Token::kString;
    }
    if (is_quote(c)) {
      // An apostrophe may stand alone in text that the preprocessor drops.
      for (++at_; !at_line_end() && *at_ != c;) step_over_escape();
      if (!at_line_end()) ++at_;
      return Token::kString;
    }
    if (c == '/' && peek(1) == '/') {
      while (!at_line_end()) step_over_escape();
    } else if (c == '/' && peek(1) == '*') {
      at_ += 2;
      skip_past("*/", "this comment never ends");
    } else if (c == '\\') {
      ++at_;
      if (at_line_end()) step();
    } else {
      step();
      if (c > ' ') return Token::kOther;
    }
    return std::nullopt;
  }

  void skip_past(std::string_view closing, const std::string& otherwise) {
    const std::size_t length = rest().find(closing);
    if (length == std::string_view::npos) note_flaw(line_, otherwise);
    const char* stop = length == std::string_view::npos ? end_ : at_ + length + closing.size();
    while (at_ < stop) step();
  }
};

}  // namespace

Tokens python_tokens(std::string_view text) { return PythonLexer(text).run(); }

Tokens cpp_tokens(std::string_view text, int first_line) { return CppLexer(text, first_line).run(); }

}  // namespace lark::scan
