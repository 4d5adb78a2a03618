// Splits Python and C++ into statements. It needs no more grammar than brackets, strings and comments.
#include "cli/nightly/anchors.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace lark {
namespace {

struct Statement {
  std::string function;
  std::string text;
  int first_line = 0;
  int last_line = 0;
  bool opens_block = false;
};

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

class StatementReader {
 public:
  // C++ that a Python string holds is read in the string's place, if `line` lies within it.
  StatementReader(std::string_view source, Syntax syntax, int line)
      : rest_(source), is_python_(syntax == Syntax::kPython), wanted_line_(line) {}

  std::vector<Statement> read() {
    while (!rest_.empty()) step();
    end_statement(false);
    return std::move(statements_);
  }

 private:
  struct Scope {
    std::string function;
    std::size_t indent = 0;
  };

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    const std::size_t newline = taken.rfind('\n');
    column_ = newline == std::string_view::npos ? column_ + taken.size() : taken.size() - newline - 1;
    return taken;
  }

  void step() {
    const char c = rest_.front();
    if (rest_.starts_with(is_python_ ? "#" : "//")) {
      take(rest_.find('\n'));
    } else if (!is_python_ && rest_.starts_with("/*")) {
      take(rest_.find("*/", 2));
      take(2);
    } else if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n")) {
      take(rest_.find('\n') + 1);
    } else if (std::isspace(static_cast<unsigned char>(c)) != 0) {
      if (c == '\n' && (is_python_ ? depth_ == 0 : is_directive())) end_statement(false);
      take(1);
    } else {
      if (current_.first_line == 0) begin_statement();
      read_token(c);
    }
  }

  bool is_directive() const { return current_.text.starts_with('#'); }

  void begin_statement() {
    current_.first_line = line_;
    indent_ = column_;
    while (is_python_ && !scopes_.empty() && scopes_.back().indent >= indent_) scopes_.pop_back();
    if (!scopes_.empty()) current_.function = scopes_.back().function;
  }

  void read_token(char c) {
    if (c == '"' || c == '\'') {
      read_string(c);
    } else if (is_word_character(c)) {
      read_word();
    } else {
      current_.last_line = line_;
      read_mark(take(1).front());
    }
  }

  void read_word() {
    const bool is_number = std::isdigit(static_cast<unsigned char>(rest_.front())) != 0;
    const auto goes_on = [&](char c) { return is_word_character(c) || (c == '\'' && is_number && !is_python_); };
    const std::string_view word = take(std::ranges::find_if_not(rest_, goes_on) - rest_.begin());
    if (is_python_ && current_.text == "def" && word_ == "def") defined_ = word;
    word_ = word;
    current_.text += word;
    current_.last_line = line_;
  }

  void read_string(char quote) {
    const bool is_long = is_python_ && rest_.starts_with(std::string(3, quote));
    const std::string closer(take(is_long ? 3 : 1));
    std::size_t end = 0;
    while (end < rest_.size() && !rest_.substr(end).starts_with(closer) && (is_long || rest_[end] != '\n')) {
      end += rest_[end] == '\\' ? 2 : 1;
    }
    const int first_line = line_;
    const std::string_view contents = take(end);
    if (rest_.starts_with(closer)) take(closer.size());
    current_.text += fmt::format("'{}'", contents);
    current_.last_line = line_;
    if (!is_long || wanted_line_ <= first_line || wanted_line_ > line_) return;
    StatementReader inner(contents, Syntax::kCpp, wanted_line_);
    inner.line_ = first_line;
    statements_ = inner.read();
    current_ = {};
    rest_ = {};
  }

  void read_mark(char c) {
    const bool is_brace = c == '{' || c == '}';
    if (depth_ == 0 && !is_directive() && (c == ';' || (is_brace && !is_python_))) {
      const std::string function = current_.function.empty() ? defined_ : current_.function;
      end_statement(c == '{');
      if (c == '{') scopes_.push_back({function});
      if (c == '}' && !scopes_.empty()) scopes_.pop_back();
      return;
    }
    // A function's parameters are the last parentheses before its body; those of attributes come earlier.
    if (c == '(' && depth_ == 0 && !is_python_) defined_ = word_;
    if (c == '(' || c == '[' || c == '{') ++depth_;
    if (c == ')' || c == ']' || c == '}') {
      depth_ = std::max(0, depth_ - 1);
      if (current_.text.ends_with(',')) current_.text.pop_back();
    }
    if (c != '(' && c != ')') current_.text += c;
  }

  void end_statement(bool opens_block) {
    if (is_python_ && !defined_.empty()) scopes_.push_back({defined_, indent_});
    current_.opens_block = opens_block;
    if (!current_.text.empty()) statements_.push_back(current_);
    current_ = {};
    defined_.clear();
    depth_ = 0;
  }

  std::string_view rest_;
  bool is_python_;
  int wanted_line_;
  int line_ = 1;
  std::size_t column_ = 0;
  std::size_t indent_ = 0;  // of the current statement
  int depth_ = 0;           // of its open brackets
  std::string word_;        // the last one
  std::string defined_;     // the function that it may define
  Statement current_;
  std::vector<Scope> scopes_;
  std::vector<Statement> statements_;
};

}  // namespace

std::string anchor_of(std::string_view source, Syntax syntax, int line) {
  const std::vector<Statement> statements = StatementReader(source, syntax, line).read();
  const auto touches = [&](const Statement& each) { return each.first_line <= line && line <= each.last_line; };
  // Of `if (a) { b; }`, a formatter leaves `b` on the line that a finding names.
  const bool has_body =
      std::ranges::any_of(statements, [&](const Statement& each) { return touches(each) && !each.opens_block; });
  std::string anchor;
  for (auto at = statements.begin(); at != statements.end(); ++at) {
    if (!touches(*at) || (at->opens_block && has_body)) continue;
    const auto is_equal = [&](const Statement& other) {
      return other.function == at->function && other.text == at->text;
    };
    anchor += fmt::format("{} {} {};", at->function, at->text, std::count_if(statements.begin(), at, is_equal));
  }
  return anchor;
}

}  // namespace lark
