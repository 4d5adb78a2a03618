import Lark.Check.Simulation.Memory
import Lark.Check.Store
/-! What `executeGrid` finds on a hash map is what the machine does. -/
namespace Lark
variable {V W : Type} {D : Domain V} {E : Domain W} {h : V → W}

namespace Store

@[simp] theorem get_base (m : Memory V) : get { base := m } = m := by funext a; simp [get]

theorem get_setAll (s : Store V) (f : Addr → Fragment V) (l : List Addr) (a) :
    (s.setAll (l.map fun a => (a, f a))).get a = if a ∈ l then f a else s.get a := by
  induction l generalizing s with
  | nil => simp [setAll]
  | cons b l ih =>
    simp only [List.map_cons, setAll, ih]
    have same : b = a ↔ b.page = a.page ∧ b.offset % 64 = a.offset % 64 := by
      cases a; cases b; simp only [Addr.page, Addr.mk.injEq]; omega
    simp only [get, Std.HashMap.getElem?_alter, beq_iff_eq]
    by_cases page : b.page = a.page
    · cases found : s.pages[a.page]? <;> simp [page, found, Vector.getElem_set] <;> grind
    · grind

theorem get_apply (s : Store V) (x) : (s.apply D x).get = Memory.apply D s.get x := by
  unfold apply
  split
  · rw [Memory.apply_read (by simp [Access.isRead, *])]
  · funext a; simp only [get_setAll, Cell.mem_bytes, Memory.apply]

theorem get_applyAll (s : Store V) (xs) : (s.applyAll D xs).get = Memory.applyAll D s.get xs := by
  induction xs generalizing s with
  | nil => rfl
  | cons x xs ih => exact (ih (s.apply D x)).trans (by rw [get_apply]; rfl)

end Store

variable (E h) in
def Pending.Holds (pending : Pending V) : Prop := ∀ p ∈ pending, E.IsTrue (h p.1)

namespace Domain.Hom
variable (H : D.Hom E h)
include H

theorem execute {p : Proc V Unit} {q : Proc W Unit} (r : p.Refines h (fun _ _ => True) q)
    {s s' earlier log pending pending'} (e : p.execute D s earlier pending = .ok (s', log, pending'))
    (holds : Pending.Holds E h pending') :
    Pending.Holds E h pending ∧ ∃ new new', log = earlier.reverse ++ new ∧ s'.get = Memory.after D s.get new ∧
      Each (Event.Refines h) new new' ∧ q.Runs E (Memory.map h s.get) new' := by
  induction r generalizing s earlier pending with
  | done => cases e; exact ⟨holds, [], [], by simp, rfl, .nil, .done⟩
  | fail => cases e
  | @access x y _ _ r _ ih =>
    obtain ⟨holds, new, new', rfl, get, rs, run⟩ := ih _ e
    refine ⟨holds, x :: new, y :: new', by simp, by rw [get, Store.get_apply]; rfl, .cons r rs, .access ?_⟩
    rwa [r.access, H.answer, H.apply, ← Store.get_apply]
  | require _ ih =>
    unfold Proc.execute at e
    split at e
    · rename_i n k
      split at e
      · cases e
      obtain ⟨holds, new, new', log, get, rs, run⟩ := ih e
      exact ⟨holds, new, new', log, get, rs, .require ⟨n, H.known_int k, ‹_›⟩ run⟩
    · obtain ⟨holds, new, new', log, get, rs, run⟩ := ih e
      exact ⟨fun p hp => holds p (.tail _ hp), new, new', log, get, rs, .require (holds _ (.head _)) run⟩
    · cases e

theorem executeGrid {p : Nat → Proc V Unit} {q : Nat → Proc W Unit}
    (r : ∀ i, (p i).Refines h (fun _ _ => True) (q i)) {ids s pending result}
    (e : Lark.executeGrid D p ids s pending = .ok result) (holds : Pending.Holds E h result.pending) :
    Pending.Holds E h pending ∧ result.store.get = Memory.after D s.get result.logs.flatten ∧
      ∃ logs, Each (Each (Event.Refines h)) result.logs logs ∧ InOrder E (ids.map q) (Memory.map h s.get) logs := by
  induction ids generalizing s pending result with
  | nil => cases e; exact ⟨holds, rfl, [], .nil, .nil⟩
  | cons i ids ih =>
    unfold Lark.executeGrid at e
    split at e
    · cases e
    rename_i s' log pending' first
    cases rest : Lark.executeGrid D p ids s' pending' <;> rw [rest] at e <;> cases e
    obtain ⟨holds, get, logs, rs, order⟩ := ih rest holds
    obtain ⟨holds, new, new', rfl, get', r, run⟩ := H.execute (r i) first holds
    refine ⟨holds, by simp [get, get', Memory.after_append], new' :: logs, .cons r rs, .cons run ?_⟩
    rwa [H.after _ r, ← get']

end Domain.Hom
end Lark
