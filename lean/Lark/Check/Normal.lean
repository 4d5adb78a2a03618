import Lark.Check.Normal.Explain
import Lark.Check.Normal.Search
/-! The normaliser's public face. `docs/normaliser.md` says how it works and what it decides. -/
namespace Lark.Normal

/-- Why a goal stayed open. -/
structure Failure where
  /-- The goal's position in the list. -/
  index : Nat
  message : String

/-- Shows every goal, or names the first that it cannot. -/
def prove (goals : List Goal) : Except Failure Unit :=
  let goals := ShareCommon.shareCommon' goals
  match (firstOpen 0 {} goals).start.val with
  | none => .ok ()
  | some index => .error { index, message := (goals[index]?.map explain).getD "" }

theorem prove_sound {goals : List Goal} (h : prove goals = .ok ()) : ∀ g ∈ goals, g.Valid := by
  simp only [prove] at h
  split at h
  · exact (firstOpen 0 {} _).start.property ‹_›
  · cases h

/-- The value of an integer term, if it is the same for all inputs. Each call walks the whole term. -/
def constant? (t : Term) : Option Int :=
  let o := (Build.start ((walk [] .other (ShareCommon.shareCommon' t)).run' {})).val
  match o.value with
  | .int i => if o.conditions.isEmpty ∧ i.low = i.high then some i.low else none
  | _ => none

theorem constant?_sound {t : Term} {n : Int} (h : constant? t = some n) (K : Type) [Reals K]
    (strict : Bool) (x : Nat → Nat → K) : ∃ w, t.eval strict x = .word (.int w n) := by
  simp only [constant?] at h
  generalize Build.start ((walk [] .other (ShareCommon.shareCommon' t)).run' {}) = entry at h
  split at h
  · rename_i i e
    obtain ⟨⟨plain, _⟩, low⟩ := Option.ite_some_none_eq_some.mp h
    obtain ⟨m, v, _, _⟩ : (Value.int i).Is ⟨K, x⟩ _ := e ▸ entry.plain plain assumed_nil strict
    exact ⟨i.width, (show m = n by omega) ▸ v⟩
  · cases h

end Lark.Normal
