import Lark.Check.Term
/-! The normaliser's public face. -/
namespace Lark.Normal

/-- Why a goal stayed open. -/
structure Failure where
  /-- The goal's position in the list. -/
  index : Nat
  message : String

def Goal.trivial : Goal → Bool
  | .agree a b | .same a b => a = b
  | .holds _ => false

/-- Shows every goal, or names the first that it cannot. -/
def prove (goals : List Goal) : Except Failure Unit :=
  match (ShareCommon.shareCommon' goals).findIdx? (!Goal.trivial ·) with
  | none => .ok ()
  | some index => .error { index, message := "the terms differ" }

theorem prove_sound {goals : List Goal} (h : prove goals = .ok ()) : ∀ g ∈ goals, g.Valid := by
  intro g hg
  unfold prove ShareCommon.shareCommon' at h
  split at h
  · rename_i hn
    have := List.findIdx?_eq_none_iff.mp hn g hg
    cases g <;> simp_all [Goal.trivial, Goal.Valid, Agrees]
  · cases h

/-- The value of an integer term, if it is the same for all inputs. -/
def constant? : Term → Option Int
  | .word (.int _ n) => some n
  | _ => none

theorem constant?_sound {t : Term} {n : Int} (h : constant? t = some n) (K : Type) [Reals K]
    (strict : Bool) (x : Nat → Nat → K) : ∃ w, t.eval strict x = .word (.int w n) := by
  unfold constant? at h
  split at h <;> simp_all [Term.eval]

end Lark.Normal
