import Lark.Machine.Frame
/-! Pieces of a grid, each run alone from the same memory, join into a run of the whole grid. -/
namespace Lark
variable {V ι : Type} {D : Domain V}

variable (D) in
/-- The processes run with no fault or race, stay within the two sets of bytes, and leave `left`. -/
def Confined (ps : List (Proc V Unit)) (m : Memory V) (touches writes : Addr → Prop) (left : List (Access V)) : Prop :=
  ∃ logs, InOrder D ps m logs ∧ RaceFree logs ∧ left = effects logs.flatten ∧
    ∀ e ∈ logs.flatten, ∀ a, e.cell.Covers a → touches a ∧ (¬e.isRead → writes a)

namespace Confined
variable {ps qs : List (Proc V Unit)} {m : Memory V} {t w t' w' : Addr → Prop} {left left' : List (Access V)}

theorem gridRuns (c : Confined D ps m t w left) : GridRuns D ps m (m.applyAll D left) := by
  obtain ⟨logs, order, races, rfl, -⟩ := c
  exact ⟨logs, order, races, (Memory.after_eq_applyAll _).symm⟩

theorem writes (c : Confined D ps m t w left) {x a} (mem : x ∈ left) (covers : x.cell.Covers a) : w a := by
  obtain ⟨logs, -, -, rfl, within⟩ := c
  obtain ⟨⟨e, logged, rfl⟩, write⟩ := mem_effects.mp mem
  exact (within e logged a covers).2 (by simpa using write)

theorem mono (c : Confined D ps m t w left) (ht : ∀ a, t a → t' a) (hw : ∀ a, w a → w' a) :
    Confined D ps m t' w' left := by
  obtain ⟨logs, order, races, same, within⟩ := c
  exact ⟨logs, order, races, same, by grind⟩

theorem append (c : Confined D ps m t w left) (c' : Confined D qs m t' w' left')
    (apart : ∀ a, (w a → ¬t' a) ∧ (w' a → ¬t a)) :
    Confined D (ps ++ qs) m (fun a => t a ∨ t' a) (fun a => w a ∨ w' a) (left ++ left') := by
  have writes := @c.writes
  obtain ⟨logs, order, races, rfl, within⟩ := c
  obtain ⟨logs', order', races', rfl, within'⟩ := c'
  refine ⟨logs ++ logs', order.append (order'.frame fun a ⟨e, mem, _, covers⟩ => ?_), ⟨?_, ?_⟩,
    by simp [effects_append], ?_⟩
  · rw [Memory.after_eq_applyAll, Memory.applyAll_of_apart]
    exact fun x hx c => (apart a).1 (writes hx c) (within' e mem a covers).1
  · exact List.forall_mem_append.mpr ⟨races.within, races'.within⟩
  · refine List.pairwise_append.mpr ⟨races.between, races'.between, fun l hl l' hl' e he e' he' => ?_⟩
    have inside := within e (List.mem_flatten_of_mem hl he)
    have inside' := within' e' (List.mem_flatten_of_mem hl' he')
    unfold Access.Commute
    grind [Access.isRead]
  · simp only [List.flatten_append, List.mem_append]; grind

theorem join {procs : ι → List (Proc V Unit)} {t w : ι → Addr → Prop} {left : ι → List (Access V)} {pieces : List ι}
    (each : ∀ i ∈ pieces, Confined D (procs i) m (t i) (w i) (left i))
    (apart : pieces.Pairwise fun i j => ∀ a, (w i a → ¬t j a) ∧ (w j a → ¬t i a)) :
    Confined D (pieces.flatMap procs) m (fun a => ∃ i ∈ pieces, t i a) (fun a => ∃ i ∈ pieces, w i a)
      (pieces.flatMap left) := by
  induction apart with
  | nil => exact ⟨[], .nil, ⟨nofun, .nil⟩, rfl, nofun⟩
  | cons first _ ih =>
    rw [List.forall_mem_cons] at each
    exact (each.1.append (ih each.2) (by grind)).mono (by simp) (by simp)

/-- On the bytes that a piece touches, the whole grid leaves what that piece leaves. -/
theorem join_apply {procs : ι → List (Proc V Unit)} {t w : ι → Addr → Prop} {left : ι → List (Access V)} {pieces : List ι}
    (each : ∀ i ∈ pieces, Confined D (procs i) m (t i) (w i) (left i))
    (apart : pieces.Pairwise fun i j => ∀ a, (w i a → ¬t j a) ∧ (w j a → ¬t i a))
    {i a} (mem : i ∈ pieces) (touched : t i a) : m.applyAll D (pieces.flatMap left) a = m.applyAll D (left i) a := by
  obtain ⟨before, after, rfl⟩ := List.append_of_mem mem
  simp only [List.pairwise_append, List.pairwise_cons] at apart
  have others : ∀ j ∈ before ++ after, ∀ x ∈ left j, ¬x.cell.Covers a := fun j hj x hx covers => by
    have := (each j (by grind)).writes hx covers
    grind
  simp only [List.flatMap_append, List.flatMap_cons, Memory.applyAll_append]
  rw [Memory.applyAll_of_apart (by grind)]
  exact Memory.applyAll_congr (Memory.applyAll_of_apart (by grind)) _

end Confined
end Lark
