import Lark.Check.Sound.Plan
/-! The main theorems of the Evaluate route. -/
namespace Lark

/-- A task that passes the checker is correct. -/
theorem check_sound {p : Problem} (passes : (check p).isOk) : Correct (.fixed p) :=
  match e : check p with
  | .ok _ => check_correct e
  | .error _ => by rw [e] at passes; cases passes

/-- `Q` holds of every item. Unlike `∀ a ∈ l, Q a`, its proof is a plain tuple. -/
def Every {α : Type} (Q : α → Prop) : List α → Prop
  | [] => True
  | a :: rest => Q a ∧ Every Q rest

theorem Every.mem {α : Type} {Q : α → Prop} {l} (every : Every Q l) : ∀ a ∈ l, Q a := by
  induction l with
  | nil => nofun
  | cons _ _ ih => exact List.forall_mem_cons.mpr ⟨every.1, ih every.2⟩

/-- A task is correct if Lean accepts a plan for it, and each segment of that plan passes its own check. -/
theorem compose (task : String) (plan : List (List String)) (planned : checkPlan task plan = true)
    (checked : Every (Every (checkSegment · = true)) plan) : CorrectText task :=
  checkPlan_correct planned fun stage mem => (checked.mem stage mem).mem

end Lark
