import Lark.Spec.Laws
import Lark.Spec.Task
/-! The statement that `proved` and `safe` stand for. -/
namespace Lark

/-- A cell that the caller can see afterwards, and its counterpart after the reference. -/
structure Visible where
  cell : Cell
  counterpart : Cell
  /-- False only for an argument that came in unwritten, which may be left so. -/
  defined : Bool

/-- Every element of every output, and the whole storage of every argument. -/
def visible (allocations : Array Allocation) (outputs counterparts : List View) : List Visible :=
  ((outputs.zip counterparts).flatMap fun (v, w) =>
    (List.range v.shape.size).map fun i => { cell := v.cell i, counterpart := w.cell i, defined := true }) ++
  (allocations.toList.zipIdx.filter (·.1.isArgument)).flatMap fun (a, alloc) =>
    (List.range a.count).map fun i =>
      let cell := { alloc, offset := i * a.ty.size, ty := a.ty }
      { cell, counterpart := cell, defined := !(a.contents matches .unwritten) }

def View.form (v : View) : Ty × Shape := (v.ty, v.shape)

variable (K : Type) [Reals K]

/-- With `strict`, a division by zero gives NaN. -/
abbrev reals (strict : Bool := false) : Domain (Val (Ext K)) := .of (Ext.ops K strict)

variable {K} in
/-- `marked` is the reference's value when a division by zero gives NaN. -/
def Agrees (excuses : Bool) (got want marked : Val (Ext K)) : Prop :=
  if excuses then got = want ∨ want = .float .nan ∨ marked = .float .nan
  else got = want ∧ want ≠ .float .nan

def Problem.HoldsFor (p : Problem) (input : Nat → Nat → K) : Prop :=
  let start strict := Memory.initial (reals K strict) p.allocations fun a i => .float (.finite (input a i))
  let runs strict (q : Program) := Runs (reals K strict) (.of p.allocations) q.steps (start strict)
  -- The program ends without a fault or a race,
  ∃ got, runs false p.program got ∧
    -- leaves no poison where the caller looks,
    (∀ v ∈ visible p.allocations p.program.outputs p.program.outputs,
      v.defined → (got.load (reals K) v.cell).Proper) ∧
    -- and agrees there with the reference, if there is one.
    ∀ r ∈ p.reference, p.program.outputs.map View.form = r.outputs.map View.form ∧
      ∃ want marked, runs false r.toProgram want ∧ runs true r.toProgram marked ∧
        ∀ v ∈ visible p.allocations p.program.outputs r.outputs,
          Agrees r.excuses (got.load (reals K) v.cell) (want.load (reals K) v.counterpart)
            (marked.load (reals K true) v.counterpart)

def Task.Allows (t : Task) (sizes : List Nat) : Prop :=
  sizes.length = t.ranges.length ∧ ∀ pair ∈ t.ranges.zip sizes, pair.1 pair.2

def Correct (t : Task) : Prop :=
  ∀ sizes, t.Allows sizes → ∀ (K : Type) [Reals K] (input : Nat → Nat → K),
    (t.atSizes sizes).HoldsFor K input

end Lark
