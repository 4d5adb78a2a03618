import Lark.Spec.Laws
import Lark.Spec.Task
/-! The statement that `proved` and `safe` stand for. -/
namespace Lark

/-- A cell that the caller can see afterwards, and its counterpart after the reference. -/
structure Visible where
  cell : Cell
  counterpart : Cell
  returned : Bool

/-- Every element of every output, and the whole storage of every argument. -/
def visible (allocations : Array Allocation) (outputs counterparts : List View) : List Visible :=
  ((outputs.zip counterparts).flatMap fun (v, w) =>
    (List.range v.shape.size).map fun i => { cell := v.cell i, counterpart := w.cell i, returned := true }) ++
  (allocations.toList.zipIdx.filter (·.1.isArgument)).flatMap fun (a, alloc) =>
    (List.range a.count).map fun i =>
      let cell := { alloc, offset := i * a.ty.size, ty := a.ty }
      { cell, counterpart := cell, returned := false }

/-- A part of an argument that nothing stored to. Only such a cell may be left unwritten. -/
def Visible.leftAlone {V : Type} (v : Visible) (m : Memory V) : Bool :=
  !v.returned && v.cell.bytes.all fun a => (m a).untouched

def View.form (v : View) : Ty × Shape := (v.ty, v.shape)

variable (K : Type) [Reals K]

/-- With `strict`, a division by zero gives NaN. -/
abbrev reals (strict : Bool := false) : Domain (Val (Ext K)) := .of (Ext.ops K strict)

variable {K} in
/-- `marked` is the reference's value when a division by zero gives NaN. -/
def Agrees (excuses : Bool) (got want marked : Val (Ext K)) : Prop :=
  if excuses then got = want ∨ want = .float .nan ∨ marked = .float .nan
  else got = want ∧ want ≠ .float .nan

variable {K} in
def Floats.Allows (r : Floats) (v : Ext K) : Prop :=
  v ∈ r.also.map Ext.number ∨ ∃ x, v = .finite x ∧
    (∀ low ∈ r.low, ¬x < RealFunctions.ofRat low) ∧ ∀ high ∈ r.high, ¬RealFunctions.ofRat high < x

def Indices.Allows (r : Indices) (values : List Int) : Prop :=
  let values := values.filter (some · ≠ r.padding)
  (∀ v ∈ values, r.low ≤ v ∧ v < r.high) ∧ (r.distinct → values.Nodup) ∧ (r.sorted → values.Pairwise (· ≤ ·))

/-- A choice of what the task leaves open, by allocation and element. -/
structure Inputs where
  floats : Nat → Nat → Ext K
  indices : Nat → Nat → Int

variable {K}

def Problem.Runs (p : Problem) (inputs : Inputs K) (strict : Bool) (q : Program) : Memory (Val (Ext K)) → Prop :=
  Lark.Runs (reals K strict) (.of p.allocations) q.steps
    (.initial (reals K strict) p.allocations (fun a i => .float (inputs.floats a i)) inputs.indices)

structure Problem.Allows (p : Problem) (inputs : Inputs K) : Prop where
  contents : ∀ (a : Nat) (allocation : Allocation), p.allocations[a]? = some allocation →
    match allocation.contents with
    | .floats r => ∀ i, r.Allows (inputs.floats a i)
    | .indices r => r.Allows ((List.range allocation.count).map (inputs.indices a))
    | _ => True
  premises : ∀ q ∈ p.premises, ∃ m, p.Runs inputs false q m ∧
    ∀ v ∈ q.outputs, ∀ i < v.shape.size, (reals K).IsTrue (m.load (reals K) (v.cell i))

def Problem.HoldsFor (p : Problem) (inputs : Inputs K) : Prop :=
  let runs := p.Runs inputs
  -- The program ends without a fault or a race,
  ∃ got, runs false p.program got ∧
    -- leaves no poison where the caller looks,
    (∀ v ∈ visible p.allocations p.program.outputs p.program.outputs,
      v.leftAlone got ∨ (got.load (reals K) v.cell).Proper) ∧
    -- and agrees there with the reference, if there is one.
    ∀ r ∈ p.reference, p.program.outputs.map View.form = r.outputs.map View.form ∧
      ∃ want marked, runs false r.toProgram want ∧ runs true r.toProgram marked ∧
        ∀ v ∈ visible p.allocations p.program.outputs r.outputs,
          Agrees r.excuses (got.load (reals K) v.cell) (want.load (reals K) v.counterpart)
            (marked.load (reals K true) v.counterpart)

def Task.Allows (t : Task) (sizes : List Nat) : Prop :=
  sizes.length = t.ranges.length ∧ ∀ pair ∈ t.ranges.zip sizes, pair.1 pair.2

def Correct (t : Task) : Prop :=
  ∀ sizes, t.Allows sizes → ∀ (K : Type) [Reals K] (inputs : Inputs K),
    (t.atSizes sizes).Allows inputs → (t.atSizes sizes).HoldsFor inputs

end Lark
