import Lark.Spec.Math
import Lark.Spec.Task
import Lark.Spec.Text.Sexp
/-! The text of places, types, constants, views and allocations. -/
namespace Lark.Sexp

/-- `("file" line)` -/
def loc : Sexp → Except String Loc
  | list [file, line] => return { file := ← file.string, line := ← line.nat }
  | s => s.expected "a place"

def format : Sexp → Except String Format
  | atom "f64" => .ok .f64
  | atom "f32" => .ok .f32
  | atom "f16" => .ok .f16
  | atom "bf16" => .ok .bf16
  | atom "e4m3" => .ok .e4m3
  | atom "e5m2" => .ok .e5m2
  | atom "e4m3fnuz" => .ok .e4m3fnuz
  | atom "e5m2fnuz" => .ok .e5m2fnuz
  | s => s.expected "a type"

def ty : Sexp → Except String Ty
  | atom "i8" => .ok (.int 8)
  | atom "i16" => .ok (.int 16)
  | atom "i32" => .ok (.int 32)
  | atom "i64" => .ok (.int 64)
  | s => .float <$> s.format

def constant (s : Sexp) : Except String Constant :=
  match s.form with
  | ("int", [width, v]) => return .word (.wrapped (← width.nat) (← v.int))
  | ("pointer", [alloc, offset]) => return .word (.pointer (← alloc.nat) (← offset.int))
  | ("poison", []) => return .word .poison
  | ("ratio", [p, q]) => do
    if (← q.nat) = 0 then s.expected "a nonzero denominator"
    return .number (.ratio (mkRat (← p.int) (← q.nat)))
  | ("pi", []) => return .number .pi
  | ("inf", []) => return .number (.inf false)
  | ("-inf", []) => return .number (.inf true)
  | ("nan", []) => return .number .nan
  | _ => s.expected "a constant"

/-- A constant, or `mul`, `div`, `log` and `sqrt` of constants: the number that a literal is read as. -/
def literal : Sexp → Except String Formula
  | list [atom "mul", a, b] => return (← a.literal) * (← b.literal)
  | list [atom "div", a, b] => return (← a.literal) / (← b.literal)
  | list [atom "log", a] => return (← a.literal).log
  | list [atom "sqrt", a] => return (← a.literal).sqrt
  | s => return match ← s.constant with | .word w => .word w | .number n => .number n

/-- `(alloc type offset (shape…) (strides…))` -/
def view : Sexp → Except String View
  | s@(list [alloc, type, offset, shape, strides]) => do
    let v : View := { alloc := ← alloc.nat, ty := ← type.ty, offset := ← offset.nat
                      shape := ← shape.listOf nat, strides := ← strides.listOf nat }
    if v.shape.length = v.strides.length then return v else s.expected "a stride for each dimension"
  | s => s.expected "a view"

def optional {α : Type} (item : Sexp → Except String α) : Sexp → Except String (Option α)
  | atom "none" => .ok none
  | s => some <$> item s

def number (s : Sexp) : Except String Number := do
  let .number n ← s.constant | s.expected "a float"
  return n

def ratio (s : Sexp) : Except String Rat := do
  let .ratio q ← s.number | s.expected "a ratio"
  return q

def contents (s : Sexp) : Except String Contents :=
  match s.form with
  | ("unwritten", []) => return .unwritten
  | ("floats", []) => return .floats {}
  | ("floats", [low, high, also]) =>
    return .floats { low := ← low.optional ratio, high := ← high.optional ratio, also := ← also.listOf number }
  | ("integers", [low, high, padding, distinct, sorted, sample]) =>
    return .indices { low := ← low.int, high := ← high.int, padding := ← padding.optional int
                      distinct := ← distinct.bool, sorted := ← sorted.bool, sample := (← sample.listOf int).toArray }
  | ("values", cells) => return .values (← cells.mapM constant).toArray
  | _ => s.expected "an allocation's contents"

/-- `("name" place type count contents isArgument)` -/
def allocation : Sexp → Except String Allocation
  | list [name, place, type, count, cells, isArgument] =>
    return { name := ← name.string, loc := ← place.loc, ty := ← type.ty, count := ← count.nat
             contents := ← cells.contents, isArgument := ← isArgument.bool }
  | s => s.expected "an allocation"

end Lark.Sexp
