import Lark.Spec.Task
/-! Facts about the machine: a run is unique, and depends only on the bytes that it reads. -/
namespace Lark
variable {V : Type} {D : Domain V}

theorem Cell.mem_bytes {c : Cell} {a : Addr} : a ∈ c.bytes ↔ c.Covers a := by
  obtain ⟨alloc, offset⟩ := a
  simp only [bytes, List.mem_map, List.mem_range, Addr.mk.injEq, Covers]
  exact ⟨by omega, fun _ => ⟨offset - c.offset, by omega⟩⟩

def Access.isRead (x : Access V) : Bool :=
  match x.action with
  | .read => true
  | .write _ => false
  | .accumulate _ _ => false

variable (D) in
def Memory.applyAll (m : Memory V) (xs : List (Access V)) : Memory V := xs.foldl (Memory.apply D) m

/-- The accesses of a log that change memory. -/
def effects (log : List (Event V)) : List (Access V) := (log.map (·.toAccess)).filter (!·.isRead)

theorem effects_append (l₁ l₂ : List (Event V)) : effects (l₁ ++ l₂) = effects l₁ ++ effects l₂ := by
  simp [effects]

theorem mem_effects {log : List (Event V)} {x} : x ∈ effects log ↔ (∃ e ∈ log, e.toAccess = x) ∧ !x.isRead := by
  simp [effects]

namespace Memory
variable {m m' : Memory V}

theorem apply_read {x : Access V} (read : x.isRead) : m.apply D x = m := by
  obtain ⟨_, action⟩ := x
  cases action <;> simp [Access.isRead] at read
  funext a; simp [apply, Access.update]

theorem applyAll_append (xs ys) : m.applyAll D (xs ++ ys) = (m.applyAll D xs).applyAll D ys := List.foldl_append

theorem after_append (l₁ l₂) : m.after D (l₁ ++ l₂) = (m.after D l₁).after D l₂ := List.foldl_append

theorem after_eq_applyAll (log) : m.after D log = m.applyAll D (effects log) := by
  induction log generalizing m with
  | nil => rfl
  | cons e log ih =>
    refine (ih (m := m.apply D e.toAccess)).trans ?_
    by_cases read : e.isRead <;> simp [effects, applyAll, read, apply_read]

theorem applyAll_congr {a} (same : m a = m' a) (xs) : m.applyAll D xs a = m'.applyAll D xs a := by
  induction xs generalizing m m' with
  | nil => exact same
  | cons x xs ih => exact ih (by simp [apply, same])

theorem applyAll_of_apart {a} {xs : List (Access V)} (apart : ∀ x ∈ xs, ¬x.cell.Covers a) :
    m.applyAll D xs a = m a := by
  induction xs generalizing m with
  | nil => rfl
  | cons x xs ih =>
    simp only [List.forall_mem_cons] at apart
    exact (ih (m := m.apply D x) apart.2).trans (by simp [apply, apart.1])

theorem load_congr {c : Cell} (same : ∀ a, c.Covers a → m a = m' a) : m.load D c = m'.load D c :=
  congrArg _ (List.map_congr_left fun a ha => same a (Cell.mem_bytes.mp ha))

end Memory

/-- Some access of the log reads the byte. -/
def Reads (log : List (Event V)) (a : Addr) : Prop := ∃ e ∈ log, e.isRead ∧ e.cell.Covers a

theorem Proc.Runs.frame {p : Proc V Unit} {m m' log} (run : p.Runs D m log)
    (same : ∀ a, Reads log a → m a = m' a) : p.Runs D m' log := by
  induction run generalizing m' with
  | done => exact .done
  | require c _ ih => exact .require c (ih same)
  | @access e next m log _ ih =>
    have answer : m.answer D e.toAccess = m'.answer D e.toAccess := by
      unfold Memory.answer
      split
      · exact Memory.load_congr fun a c => same a ⟨e, .head _, by simp [Access.isRead, *], c⟩
      · rfl
    refine .access (answer ▸ ih fun a ⟨e', he, r⟩ => ?_)
    simp [Memory.apply, same a ⟨e', .tail _ he, r⟩]

theorem Proc.Runs.unique {p : Proc V Unit} {m log log'} (run : p.Runs D m log) (run' : p.Runs D m log') :
    log = log' := by
  induction run generalizing log' <;> cases run'
  · rfl
  · rename_i ih _ run'; rw [ih run']
  · rename_i ih _ run'; exact ih run'

namespace InOrder
variable {ps qs : List (Proc V Unit)} {m m' : Memory V} {logs logs' : List (List (Event V))}

theorem frame (run : InOrder D ps m logs) (same : ∀ a, Reads logs.flatten a → m a = m' a) :
    InOrder D ps m' logs := by
  induction run generalizing m' with
  | nil => exact .nil
  | cons run _ ih =>
    refine .cons (run.frame fun a ⟨e, he, r⟩ => same a ⟨e, List.mem_append_left _ he, r⟩) (ih fun a ⟨e, he, r⟩ => ?_)
    simp only [Memory.after_eq_applyAll]
    exact Memory.applyAll_congr (same a ⟨e, List.mem_append_right _ he, r⟩) _

theorem append (run : InOrder D ps m logs) (run' : InOrder D qs (m.after D logs.flatten) logs') :
    InOrder D (ps ++ qs) m (logs ++ logs') := by
  induction run with
  | nil => exact run'
  | cons run _ ih => exact .cons run (ih (by rwa [List.flatten_cons, Memory.after_append] at run'))

theorem unique (run : InOrder D ps m logs) (run' : InOrder D ps m logs') : logs = logs' := by
  induction run generalizing logs' with
  | nil => cases run'; rfl
  | cons run _ ih =>
    cases run' with
    | cons first rest => cases run.unique first; rw [ih rest]

end InOrder

theorem Runs.append {layout steps steps'} {m m' m'' : Memory V} (run : Runs D layout steps m m')
    (run' : Runs D layout steps' m' m'') : Runs D layout (steps ++ steps') m m'' := by
  induction steps generalizing m with
  | nil => cases run; exact run'
  | cons _ _ ih => obtain ⟨next, grid, run⟩ := run; exact ⟨next, grid, ih run⟩

/-- A program has at most one result. -/
theorem Runs.unique {layout steps} {m m' m'' : Memory V} (run : Runs D layout steps m m')
    (run' : Runs D layout steps m m'') : m' = m'' := by
  induction steps generalizing m with
  | nil => cases run; cases run'; rfl
  | cons _ _ ih =>
    obtain ⟨_, ⟨_, order, _, rfl⟩, run⟩ := run
    obtain ⟨_, ⟨_, order', _, rfl⟩, run'⟩ := run'
    cases order.unique order'
    exact ih run run'

end Lark
