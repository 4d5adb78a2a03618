import Lark.Spec.Correct
import Lark.Spec.Text.TorchOps
import Lark.Spec.Text.Triton
/-!
The text of a task, one S-expression a line:
```
(lark-task 1)
(allocation…)
((output view…))   or   ((output view…) (excuses (reference step…) (reference output view…)))
step
…
```
-/
namespace Lark

def Sexp.step (s : Sexp) : Except String Step :=
  match s.form with
  | ("launch", [place, name, grid, body]) =>
    return .launch { loc := ← place.loc, name := ← name.string, grid := ← grid.listOf nat
                     body := ← body.region 1000 }
  | ("torch", [place, name, op, inputs, outputs]) =>
    return .host { loc := ← place.loc, name := ← name.string, op := ← op.torchOperator
                   inputs := ← inputs.listOf view, outputs := ← outputs.listOf view }
  | _ => s.expected "a step"

namespace Text

def lines (text : String) : List String := (text.splitOn "\n").filter (· ≠ "")

def allocations (line : String) : Except String (Array Allocation) :=
  return (← (← Sexp.parse line).listOf Sexp.allocation).toArray

def claim (line : String) : Except String (List View × Option Reference) := do
  match ← Sexp.parse line with
  | .list [outputs] => return (← outputs.listOf Sexp.view, none)
  | .list [outputs, .list [excuses, steps, counterparts]] =>
    return (← outputs.listOf Sexp.view, some
      { excuses := ← excuses.bool, steps := ← steps.listOf Sexp.step, outputs := ← counterparts.listOf Sexp.view })
  | s => s.expected "outputs and a reference"

def steps : List String → Except String (List Step)
  | [] => return []
  | line :: rest => return (← (← Sexp.parse line).step) :: (← steps rest)

def problem (text : String) : Except String Problem :=
  match lines text with
  | "(lark-task 1)" :: memory :: claimed :: code => do
    let (outputs, reference) ← claim claimed
    return { allocations := ← allocations memory, program := { steps := ← steps code, outputs }, reference }
  | _ => .error "not a task in format 1"

end Text

/-- The theorem that the gate asks for: the text is a task, and that task is correct. -/
def CorrectText (text : String) : Prop := ∃ p, Text.problem text = .ok p ∧ Correct (.fixed p)

end Lark
