import Tools.Refute.Machine
/-!
A Triton program with the middle rounds of its long loops left out, so that the cost of a replay does not
grow with a loop over a whole tensor. What those rounds would carry is unknown. The caller must treat
whatever they could store as unknown too.
-/
namespace Lark.Refute
open Triton

/-- A loop of more rounds runs only its first and its last two. -/
def longestLoop : Nat := 16

variable (D : Domain Traced) (context : Context)

/-- The rounds left out may have passed a barrier, and may have used any load. -/
def skipRounds (state : List (Tensor Traced) × Clock) : List (Tensor Traced) × Clock :=
  (state.1.map ({ · with get := fun _ => { value := none }, after := fun _ _ => true }),
    { state.2 with phase := state.2.phase + 1 })

/-- As `Region.run`, which it follows case by case. -/
def abridged (region : Region) (scope : Array (Tensor Traced)) (clock : Clock) :
    Proc Traced (List (Tensor Traced) × Clock) :=
  let int (loc : Loc) (x : Var) : Proc Traced Int := .lift (D.int ((lookup D scope x).get 0) "a branch or a loop bound" loc)
  match region with
  | .op loc o operands rest =>
    (o.run D context loc clock (operands.map (lookup D scope))).bind fun r => abridged rest (scope ++ r.1) r.2
  | .call arguments body rest =>
    (abridged body (arguments.map (lookup D scope)).toArray clock).bind fun r => abridged rest (scope ++ r.1) r.2
  | .branch loc condition onTrue onFalse rest => do
    let r ← if (← int loc condition) ≠ 0 then abridged onTrue scope clock else abridged onFalse scope clock
    abridged rest (scope ++ r.1) r.2
  | .forLoop loc width low high step initial body rest => do
    let (low, high, step) := (← int loc low, ← int loc high, ← int loc step)
    let trips ← Proc.lift (tripCount loc width low high step)
    let rounds := Proc.iterate fun i (r : List (Tensor Traced) × Clock) =>
      abridged body (scope ++ (Tensor.scalar D (D.word (.wrapped width (low + i * step))) :: r.1)) r.2
    let start := (initial.map (lookup D scope), clock)
    let r ← if trips ≤ longestLoop then rounds trips 0 start else (rounds 1 0 start).bind (rounds 2 (trips - 2) <| skipRounds ·)
    abridged rest (scope ++ r.1) r.2
  | other => other.run D context scope clock

def abridgedProcess (layout : Layout) : Step → Nat → Proc Traced Unit
  | .launch l, i =>
    let program := (Shape.unravel l.grid.reverse i).reverse
    (abridged D { layout, grid := l.grid, program } l.body #[] {}).bind fun _ => .done ()
  | step, i => step.process D layout i

/-- The process, up to its first `accesses` accesses. -/
def limited : (accesses : Nat) → Proc Traced Unit → Proc Traced Unit
  | 0, _ => .fail { kind := .unsupported, message := "a program makes too many accesses to replay" }
  | n + 1, .access event next => .access event fun v => limited n (next v)
  | n + 1, .require c fault next => .require c fault fun u => limited n (next u)
  | _, ended => ended

end Lark.Refute
