import Lark.Check.Segments.Plan
import Lark.Check.Sound.Segment
/-! The segments of one stage together run that stage's code. -/
namespace Lark
variable {K : Type} [Reals K] (x : Nat → Nat → K)

@[simp] theorem ensure_eq_ok {condition message u} : ensure condition message = .ok u ↔ condition := by
  cases condition <;> simp [ensure]

theorem checkTiling_sound {total parts next} (e : checkTiling total parts next = .ok ()) :
    next ≤ total ∧ parts.flatMap (fun p => List.range' p.first p.count) = List.range' next (total - next) ∧
      (∀ p ∈ parts, next ≤ p.first) ∧ parts.Pairwise (·.first ≠ ·.first) := by
  induction parts generalizing next with
  | nil => simp_all [checkTiling]
  | cons p parts ih =>
    simp only [checkTiling, bind_eq_ok, ensure_eq_ok, decide_eq_true_eq] at e
    obtain ⟨_, rfl, _, positive, e⟩ := e
    obtain ⟨le, tiles, later, distinct⟩ := ih e
    refine ⟨by omega, ?_, by grind, .cons (by grind) distinct⟩
    rw [List.flatMap_cons, tiles, List.range'_append_1]
    congr 1; omega

def Owners.at (owners : Owners) (a : Addr) : Option Nat := owners[a.alloc]?.bind (·.getD a.offset none)

theorem Owners.all_sound {owners : Owners} {f ok a} (e : owners.all f ok) (has : f.Has a) : ok (owners.at a) := by
  obtain ⟨s, mem, alloc, low, high⟩ := has
  have e := Array.all_eq_true_iff_forall_mem.mp e s mem
  rw [Owners.at, alloc]
  split at e <;> rename_i found <;> rw [found]
  · exact e
  · exact List.all_eq_true.mp e _ (List.mem_range'_1.mpr ⟨low, by omega⟩)

theorem Part.apart {p q : Part} {owners a} (rp : p.respects owners) (rq : q.respects owners)
    (distinct : p.first ≠ q.first) (writes : p.writes.Has a) : ¬q.Touches a := by
  simp only [respects, Bool.and_eq_true] at rp rq
  have owner := Owners.all_sound rp.1 writes
  rintro (touch | touch)
  · have := Owners.all_sound rq.1 touch; simp_all
  · have := Owners.all_sound rq.2 touch; simp_all

/-- The stage runs its code, and on the cells that a segment answers for leaves what that segment leaves. -/
theorem checkStage_sound {memory given code stage} (e : checkStage memory given code stage = .ok ())
    {left : Segment → List (Access (Val (Ext K)))} (does : ∀ s ∈ stage, s.Does x (left s)) :
    let start := (startOf memory given).eval false x
    let final := start.applyAll (reals K) (stage.flatMap left)
    stage ≠ [] ∧ Runs (reals K) (.of (allocationsOf memory)) (code.map stepOf) start final ∧
      ∀ s ∈ stage, s.memory = memory ∧ s.given = given ∧
        ∀ c, s.owes c → ∀ a, c.Covers a → final a = start.applyAll (reals K) (left s) a := by
  simp only [checkStage, bind_eq_ok, ensure_eq_ok, List.all_eq_true, Bool.and_eq_true, decide_eq_true_eq] at e
  obtain ⟨_, starts, _, codes, e⟩ := e
  split at e
  · simp only [List.forall_mem_singleton] at starts codes does
    obtain ⟨rfl, rfl⟩ := starts
    subst codes
    simpa [Segment.Does] using does
  · rename_i line _
    simp only [bind_eq_ok, ensure_eq_ok, List.all_eq_true, Bool.and_eq_true] at e
    obtain ⟨_, ⟨nonempty, cut⟩, _, tiling, respects⟩ := e
    obtain ⟨-, tiles, -, distinct⟩ := checkTiling_sound tiling
    have part : ∀ s ∈ stage, s.part = some s.piece := fun s mem => by
      obtain ⟨_, e⟩ := Option.isSome_iff_exists.mp (cut s mem); simp [Segment.piece, e]
    have each : ∀ s ∈ stage, Confined (reals K) (s.piece.processes K memory line) ((startOf memory given).eval false x)
        s.piece.Touches s.piece.writes.Has (left s) := fun s mem => by
      have does := does s mem
      simp only [Segment.Does, part s mem, Segment.start, starts s mem] at does
      exact does line (codes s mem)
    have apart : stage.Pairwise fun s t => ∀ a,
        (s.piece.writes.Has a → ¬t.piece.Touches a) ∧ (t.piece.writes.Has a → ¬s.piece.Touches a) :=
      (List.pairwise_map.mp distinct).imp_of_mem fun hs ht ne a =>
        ⟨Part.apart (respects _ hs) (respects _ ht) ne, Part.apart (respects _ ht) (respects _ hs) ne.symm⟩
    refine ⟨by simpa using nonempty, ⟨_, ?_, rfl⟩, fun s mem => ⟨(starts s mem).1, (starts s mem).2, fun c owes => ?_⟩⟩
    · rw [List.range_eq_range', ← Nat.sub_zero (stepOf line).count, ← tiles, List.flatMap_map, List.map_flatMap]
      exact (Confined.join each apart).gridRuns
    · refine fun a covers => Confined.join_apply each apart mem (.inr ?_)
      rw [Segment.owes, part s mem] at owes
      obtain ⟨span, mem, has⟩ := Footprint.has_of_covers owes covers
      exact ⟨span, Array.mem_append_right _ mem, has⟩
  · cases e

end Lark
