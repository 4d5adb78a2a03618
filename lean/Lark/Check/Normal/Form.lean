import Lark.Check.Normal.Rounding
import Lark.Spec.Value
/-! What is known of a term's value, and under which side conditions. -/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World}

inductive Form | finite (x : Finite) | inf (negative : Bool) | nan

@[simp] noncomputable def Form.eval (w : World) : Form → Ext w.K
  | finite x => .finite (x.eval w)
  | inf s => .inf s
  | nan => .nan

/-- An integer between two bounds. -/
structure Whole where
  width : Nat
  low : Int
  high : Int
  value : Finite

def Whole.Is (w : World) (i : Whole) (n : Int) : Prop := i.value.eval w = ofRat n ∧ i.low ≤ n ∧ n ≤ i.high

inductive Value
  | float (f : Form)
  | int (i : Whole)
  /-- `x` where the test holds, and an infinity elsewhere. -/
  | masked (T : Test) (x : Finite) (negative : Bool)
  | unknown

@[simp] def Value.Is (w : World) : Value → Val (Ext w.K) → Prop
  | float f, v => v = .float (f.eval w)
  | int i, v => ∃ n, v = .word (.int i.width n) ∧ i.Is w n
  | masked T x s, v => (T.Holds w → v = .float (.finite (x.eval w))) ∧ (¬T.Holds w → v = .float (.inf s))
  | unknown, _ => True

structure Outcome where
  value : Value
  /-- Where these hold, no division by zero, root of a negative or the like disturbs the value. -/
  conditions : List Test := []
  /-- Where they do not, the value is NaN if a division by zero gives NaN. -/
  exact : Bool := true
  /-- The value comes from a long reduction, which a case split does not enter. -/
  bulk : Bool := false

/-- `v strict` is the value. -/
def Outcome.Describes (w : World) (o : Outcome) (v : Bool → Val (Ext w.K)) : Prop :=
  (Assumed w o.conditions → ∀ strict, o.value.Is w (v strict)) ∧
    (o.exact → ¬Assumed w o.conditions → v true = .float .nan)

@[simp] theorem Outcome.describes_plain {value exact bulk v} :
    Describes w ⟨value, [], exact, bulk⟩ v ↔ ∀ strict, value.Is w (v strict) := by simp [Describes]

@[simp] theorem Outcome.describes_one {value T exact bulk v} :
    Describes w ⟨value, [T], exact, bulk⟩ v ↔
      (T.Holds w → ∀ strict, value.Is w (v strict)) ∧ (exact → ¬T.Holds w → v true = .float .nan) := by
  simp [Describes]

abbrev Outcome.of (f : Form) : Outcome := { value := .float f }
abbrev Outcome.product (t : Product) : Outcome := of (.finite (.of t))
abbrev Outcome.unknown : Outcome := { value := .unknown }

end Lark.Normal
