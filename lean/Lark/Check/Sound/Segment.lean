import Lark.Check.Segments.Segment
import Lark.Check.Sound.Claim
import Lark.Machine.Join
/-! What a segment that passes its check is known to do. -/
namespace Lark
variable {K : Type} [Reals K] (x : Nat → Nat → K)

def Part.Touches (p : Part) (a : Addr) : Prop := p.writes.Has a ∨ (p.reads ++ p.duty).Has a

variable (K) in
def Part.processes (p : Part) (memory line : String) : List (Proc (Val (Ext K)) Unit) :=
  (List.range' p.first p.count).map ((stepOf line).process (reals K) (.of (allocationsOf memory)))

namespace Segment

abbrev start (s : Segment) : Memory (Val (Ext K)) := (startOf s.memory s.given).eval false x

/-- The segment's code runs from its start and makes the writes `left`. -/
def Does (s : Segment) (left : List (Access (Val (Ext K)))) : Prop :=
  match s.part with
  | none => Runs (reals K) (.of (allocationsOf s.memory)) (s.code.map stepOf) (s.start x) ((s.start x).applyAll (reals K) left)
  | some p => ∀ line, s.code = [line] → Confined (reals K) (p.processes K s.memory line) (s.start x) p.Touches p.writes.Has left

def Keeps (s : Segment) (left : List (Access (Val (Ext K)))) : Prop :=
  match s.promise with
  | .leaves writes => left = (Writes.decode writes).map (·.map (Term.eval false x))
  | .finishes claim =>
    Meets x (allocationsOf s.memory) (claimOf claim).1 (claimOf claim).2 s.owes ((s.start x).applyAll (reals K) left)

theorem run_sound {s : Segment} {trace} (e : s.run = .ok trace) :
    let left := (effects trace.events).map (·.map (Term.eval false x))
    s.Does x left ∧ trace.store.eval false x = (s.start x).applyAll (reals K) left := by
  unfold run at e
  split at e
  · obtain ⟨runs, final⟩ := runSteps_sound false x e
    simp only [Does, ‹s.part = _›]
    exact ⟨final ▸ runs, final⟩
  · rename_i part line hasPart hasLine
    obtain ⟨_, ran, e⟩ := bind_eq_ok.mp e
    split at e <;> cases e
    rename_i allowed
    obtain ⟨logs, order, races, r, final⟩ := runPrograms_sound false x ran
    simp only [Does, hasPart, hasLine, ← effects_of_refines r]
    refine ⟨fun _ same => ?_, by rw [final, Memory.after_eq_applyAll]⟩
    cases same
    refine ⟨logs, order, races, rfl, fun e' mem a covers => ?_⟩
    obtain ⟨e, mem, r⟩ := r.exists_left mem
    rw [r.access] at covers ⊢
    have has := Footprint.has_of_covers (List.all_eq_true.mp allowed e mem) covers
    simp only [Access.isRead_map, Part.Touches, Footprint.Has, Array.mem_append] at has ⊢
    grind
  · cases e

theorem check_sound {s : Segment} {notes} (e : s.check = .ok notes) : ∃ left, s.Does x left ∧ s.Keeps x left := by
  obtain ⟨trace, ran, e⟩ := bind_eq_ok.mp e
  obtain ⟨does, final⟩ := run_sound x ran
  refine ⟨_, does, ?_⟩
  unfold Keeps
  cases promise : s.promise <;> simp only [promise] at e ⊢
  · split at e <;> cases e
    rename_i same
    exact congrArg _ same
  · obtain ⟨_, claim, -⟩ := bind_eq_ok.mp e
    exact final ▸ checkClaim_sound x claim

end Segment
end Lark
