/-! S-expressions, the syntax in which the readers hand a task to Lean. -/
namespace Lark

/-- An atom is a bare word, or a quoted string in which `\"`, `\\` and `\n` are escapes. -/
inductive Sexp | atom (text : String) | list (items : List Sexp)
  deriving Inhabited

namespace Sexp

inductive Mode | between | word | quoted | escaped

structure Parser where
  mode : Mode := .between
  text : String := ""
  /-- The items so far of the innermost open list, and those of the lists around it, last first. -/
  items : List Sexp := []
  outer : List (List Sexp) := []
  balanced : Bool := true

def Parser.emit (p : Parser) : Parser := { p with mode := .between, text := "", items := atom p.text :: p.items }

def Parser.step (p : Parser) (c : Char) : Parser :=
  match p.mode, c with
  | .escaped, c => { p with mode := .quoted, text := p.text.push (if c = 'n' then '\n' else c) }
  | .quoted, '\\' => { p with mode := .escaped }
  | .quoted, '"' => p.emit
  | .quoted, c => { p with text := p.text.push c }
  | mode, c =>
    if c ≠ ' ' ∧ c ≠ '(' ∧ c ≠ ')' ∧ c ≠ '"' then { p with mode := .word, text := p.text.push c }
    else
      let p := if mode matches .word then p.emit else p
      match c, p.outer with
      | '"', _ => { p with mode := .quoted }
      | '(', outer => { p with items := [], outer := p.items :: outer }
      | ')', items :: outer => { p with items := list p.items.reverse :: items, outer }
      | ')', [] => { p with balanced := false }
      | _, _ => p

def parse (line : String) : Except String Sexp :=
  match (line.foldl Parser.step {}).step ' ' with
  | { mode := .between, items := [s], outer := [], balanced := true, .. } => .ok s
  | _ => .error s!"not one S-expression: {line.take 60}"

def expected {α : Type} (what : String) : Sexp → Except String α
  | atom text => .error s!"expected {what}, found {text}"
  | list (atom text :: _) => .error s!"expected {what}, found ({text} …)"
  | list _ => .error s!"expected {what}, found a list"

def string : Sexp → Except String String
  | atom text => .ok text
  | s => s.expected "a string"

def nat (s : Sexp) : Except String Nat := do (← s.string).toNat?.elim (s.expected "a natural number") .ok

def int (s : Sexp) : Except String Int := do (← s.string).toInt?.elim (s.expected "an integer") .ok

def bool : Sexp → Except String Bool
  | atom "true" => .ok true
  | atom "false" => .ok false
  | s => s.expected "true or false"

def listOf {α : Type} (item : Sexp → Except String α) : Sexp → Except String (List α)
  | list items => items.mapM item
  | s => s.expected "a list"

/-- A list that opens with a name; a bare name counts as one with no arguments. -/
def form : Sexp → String × List Sexp
  | atom name => (name, [])
  | list (atom name :: arguments) => (name, arguments)
  | list _ => ("", [])

end Sexp
end Lark
