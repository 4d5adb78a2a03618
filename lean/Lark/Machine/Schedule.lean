import Lark.Machine.Atomics
import Lark.Machine.Join
/-! The canonical order stands for every schedule: processes may interleave access by access. -/
namespace Lark
variable {V : Type} {D : Domain V}

variable (D) in
/-- One process takes one step. -/
inductive Proc.Step : Proc V Unit → Memory V → Proc V Unit → Memory V → Prop
  | access {e next m} : Step (.access e next) m (next (m.answer D e.toAccess)) (m.apply D e.toAccess)
  | require {c fault next m} : D.IsTrue c → Step (.require c fault next) m (next ()) m

variable (D) in
/-- Some schedule leads from the first state to the second. -/
inductive Reaches (ps : List (Proc V Unit)) (m : Memory V) : List (Proc V Unit) → Memory V → Prop
  | start : Reaches ps m ps m
  | step {before p after m₁ p' m₂} : Reaches ps m (before ++ p :: after) m₁ → p.Step D m₁ p' m₂ →
    Reaches ps m (before ++ p' :: after) m₂

theorem Access.Commute.symm {x y : Access V} (c : x.Commute y) : y.Commute x := by
  unfold Commute at *; grind

theorem Access.Commute.answer {x y : Access V} (c : x.Commute y) (m : Memory V) :
    (m.apply D x).answer D y = m.answer D y := by
  unfold Memory.answer
  split <;> try rfl
  rcases c with apart | c
  · exact Memory.load_congr fun a covers => if_neg fun covered => apart a ⟨covered, covers⟩
  · rw [Memory.apply_read (by grind [isRead])]

variable (atomics : D.AtomicsCommute)
include atomics

theorem Access.Commute.apply {x y : Access V} (c : x.Commute y) (m : Memory V) :
    (m.apply D x).apply D y = (m.apply D y).apply D x := by
  funext a
  by_cases cx : x.cell.Covers a <;> by_cases cy : y.cell.Covers a <;> simp only [Memory.apply, cx, cy, if_true, if_false]
  have c := c.resolve_left fun apart => apart a ⟨cx, cy⟩
  obtain ⟨cell, p⟩ := x
  obtain ⟨_, q⟩ := y
  cases p <;> cases q <;> first | rfl | exact c.elim | obtain ⟨rfl, rfl⟩ := c
  · rfl
  · by_cases t : (m a).ty = cell.ty <;> simp [update, t, atomics _ _ (m a).value]

/-- An access can move ahead of a whole process with which it commutes. -/
theorem Proc.Runs.overtaken {p : Proc V Unit} {m log} {x : Access V} (run : p.Runs D m log)
    (commutes : ∀ e ∈ log, e.Commute x) : p.Runs D (m.apply D x) log ∧
      (m.apply D x).after D log = (m.after D log).apply D x ∧ (m.after D log).answer D x = m.answer D x := by
  induction run with
  | done => exact ⟨.done, rfl, rfl⟩
  | require c _ ih => exact ⟨.require c (ih commutes).1, (ih commutes).2⟩
  | @access e _ m _ _ ih =>
    obtain ⟨c, rest⟩ := List.forall_mem_cons.mp commutes
    obtain ⟨run, after, answer⟩ := ih rest
    rw [c.apply atomics] at run after
    exact ⟨.access (by rwa [c.symm.answer]), after, answer.trans (c.answer m)⟩

theorem InOrder.advance {before after : List (Proc V Unit)} {e next m logs}
    (order : InOrder D (before ++ .access e next :: after) m logs)
    (between : logs.Pairwise fun l₁ l₂ => ∀ a ∈ l₁, ∀ b ∈ l₂, a.Commute b.toAccess) :
    ∃ earlier log later, logs = earlier ++ (e :: log) :: later ∧
      InOrder D (before ++ next (m.answer D e.toAccess) :: after) (m.apply D e.toAccess) (earlier ++ log :: later) ∧
      (m.apply D e.toAccess).after D (earlier ++ log :: later).flatten = m.after D logs.flatten := by
  induction before generalizing m logs with
  | nil =>
    obtain _ | ⟨_ | run, rest⟩ := order
    exact ⟨[], _, _, rfl, .cons run rest, rfl⟩
  | cons p before ih =>
    obtain _ | ⟨run, rest⟩ := order
    obtain ⟨first, between⟩ := List.pairwise_cons.mp between
    obtain ⟨earlier, log, later, rfl, rest, final⟩ := ih rest between
    obtain ⟨run, swapped, answer⟩ := run.overtaken atomics (x := e.toAccess) fun a ha =>
      first (e :: log) (by simp) a ha e (.head _)
    refine ⟨_ :: earlier, log, later, rfl, .cons run (by rwa [swapped, ← answer]), ?_⟩
    simp only [List.cons_append, List.flatten_cons, Memory.after_append, swapped, final]

/-- Whatever has run so far, the rest still runs in the canonical order to the same memory. -/
theorem GridRuns.step {before after : List (Proc V Unit)} {p p' m m₁ final}
    (runs : GridRuns D (before ++ p :: after) m final) (step : p.Step D m p' m₁) :
    GridRuns D (before ++ p' :: after) m₁ final := by
  obtain ⟨logs, order, races, rfl⟩ := runs
  cases step with
  | access =>
    obtain ⟨earlier, log, later, rfl, order, final⟩ := order.advance atomics races.between
    obtain ⟨within, between⟩ := races
    refine ⟨_, order, ⟨?_, ?_⟩, final.symm⟩
    · simp only [List.forall_mem_append, List.forall_mem_cons, List.pairwise_cons] at within ⊢
      exact ⟨within.1, within.2.1.2, within.2.2⟩
    · simp only [List.pairwise_append, List.pairwise_cons, List.forall_mem_cons] at between ⊢
      grind
  | require =>
    refine ⟨logs, ?_, races, rfl⟩
    clear races
    induction before generalizing m logs with
    | nil => obtain _ | ⟨_ | _ | ⟨_, run⟩, rest⟩ := order; exact .cons run rest
    | cons _ _ ih => obtain _ | ⟨run, rest⟩ := order; exact .cons run (ih _ rest)

omit atomics in
theorem InOrder.progress {ps : List (Proc V Unit)} {m logs} (order : InOrder D ps m logs) (now : Memory V) :
    (∀ p ∈ ps, p = .done () ∨ ∃ p' m', p.Step D now p' m') ∧ ((∀ p ∈ ps, p = .done ()) → logs.flatten = []) := by
  induction order with
  | nil => simp
  | cons run _ ih =>
    simp only [List.forall_mem_cons]
    cases run with
    | done => exact ⟨⟨.inl rfl, ih.1⟩, fun all => ih.2 all.2⟩
    | access => exact ⟨⟨.inr ⟨_, _, .access⟩, ih.1⟩, nofun⟩
    | require c => exact ⟨⟨.inr ⟨_, _, .require c⟩, ih.1⟩, nofun⟩

theorem GridRuns.reaches {ps qs : List (Proc V Unit)} {m now final} (runs : GridRuns D ps m final)
    (reached : Reaches D ps m qs now) : GridRuns D qs now final := by
  induction reached with
  | start => exact runs
  | step _ step ih => exact ih.step atomics step

omit atomics in
/-- If a grid runs without a race in the canonical order, then under any schedule no program faults, and
once all are done the memory is the same. -/
theorem any_schedule {K : Type} [Reals K] {ps qs m now final} (runs : GridRuns (reals K) ps m final)
    (reached : Reaches (reals K) ps m qs now) :
    (∀ p ∈ qs, p = .done () ∨ ∃ p' m', p.Step (reals K) now p' m') ∧ ((∀ p ∈ qs, p = .done ()) → now = final) := by
  obtain ⟨logs, order, -, rfl⟩ := runs.reaches (reals_atomicsCommute false) reached
  exact ⟨(order.progress now).1, fun done => by rw [(order.progress now).2 done]; rfl⟩

end Lark
