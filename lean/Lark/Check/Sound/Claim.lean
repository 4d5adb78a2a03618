import Lark.Check.Claim
import Lark.Check.Sound.Execute
/-! The check of the claim is sound, and with it the check of a whole task. -/
namespace Lark
variable {K : Type} [Reals K] (x : Nat → Nat → K)

/-- What `Problem.HoldsFor` asks of the final memory `got`, on the cells that `duty` selects. -/
def Meets (allocations : Array Allocation) (outputs : List View) (reference : Option Reference)
    (duty : Cell → Bool) (got : Memory (Val (Ext K))) : Prop :=
  let runs strict (r : Reference) :=
    Runs (reals K strict) (.of allocations) r.steps ((initialStore allocations).eval strict x)
  (∀ v ∈ visible allocations outputs outputs, duty v.cell →
    v.leftAlone got ∨ (got.load (reals K) v.cell).Proper) ∧
  ∀ r ∈ reference, outputs.map View.form = r.outputs.map View.form ∧
    ∃ want marked, runs false r want ∧ runs true r marked ∧
      ∀ v ∈ visible allocations outputs r.outputs, duty v.cell →
        Agrees r.excuses (got.load (reals K) v.cell) (want.load (reals K) v.counterpart)
          (marked.load (reals K true) v.counterpart)

theorem Problem.correct_of_meets {p : Problem} (fixed : checkIntegersFixed p.allocations = .ok ())
    (meets : ∀ (K : Type) [Reals K] (x : Nat → Nat → K), ∃ got,
      Lark.Runs (reals K) (.of p.allocations) p.program.steps ((initialStore p.allocations).eval false x) got ∧
      Meets x p.allocations p.program.outputs p.reference (fun _ => true) got) : Correct (.fixed p) := by
  intro _ _ K _ inputs allowed
  have meets := meets K (pointOf p.allocations inputs.floats)
  simp only [Meets, eval_initialStore _ fixed allowed, forall_const] at meets
  exact meets

theorem Term.notNaN_sound {t : Term} (valid : t.notNaN.Valid) : t.eval false x ≠ .float .nan := by
  intro nan
  have kind := kind_describes false x t
  revert valid
  fun_cases notNaN t <;> intro valid
  · cases nan
  · cases k : t.kind <;> simp_all [Kind.Describes]
  · obtain ⟨w, n, e, nonzero⟩ := valid K x false
    simp [eval, nan, Val.binary, Ext.ops, Ext.compare, Ext.le, Ext.isNaN, Word.bool] at e
    omega

theorem agreementGoals_sound {excuses} {got want : Term} (valid : ∀ g ∈ agreementGoals excuses got want, g.Valid) :
    Agrees excuses (got.eval false x) (want.eval false x) (want.eval true x) := by
  cases excuses
  · exact ⟨valid _ (.head _) K x false, Term.notNaN_sound x (valid _ (.tail _ (.head _)))⟩
  · exact valid _ (.head _) K x

theorem checkDefined_sound {allocations cells trace} (e : checkDefined allocations cells trace = .ok ()) :
    ∀ v ∈ cells, v.leftAlone (trace.store.eval false x) ∨
      ((trace.store.eval false x).load (reals K) v.cell).Proper := by
  refine fun v mem => Decidable.or_iff_not_imp_left.mpr fun (touched : ¬v.leftAlone trace.store.get) => ?_
  unfold checkDefined at e
  split at e <;> cases e
  have proper := List.find?_eq_none.mp ‹_› v mem
  have kind := Term.kind_describes false x (trace.store.load v.cell)
  rw [Store.eval_load, ← Store.load]
  cases k : (trace.store.load v.cell).kind <;> rw [k] at kind
  case other => simp [k, touched] at proper
  all_goals obtain ⟨_, e⟩ := kind; rw [e]; trivial

theorem checkClaim_sound {allocations outputs reference duty trace notes}
    (e : checkClaim allocations outputs reference duty trace = .ok notes) :
    Meets x allocations outputs reference duty (trace.store.eval false x) := by
  obtain ⟨_, defined, e⟩ := bind_eq_ok.mp e
  refine ⟨fun v mem owed => checkDefined_sound x defined v (List.mem_filter.mpr ⟨mem, owed⟩), ?_⟩
  rintro r rfl
  dsimp only at e
  split at e
  case isFalse => cases e
  obtain ⟨want, ran, e⟩ := bind_eq_ok.mp e
  obtain ⟨_, agree, -⟩ := bind_eq_ok.mp e
  have ran : runSteps (.of allocations) r.steps (initialStore allocations) = .ok want := by
    cases e : runSteps (.of allocations) r.steps (initialStore allocations) <;> rw [e] at ran <;> cases ran; rfl
  refine ⟨‹_›, _, _, (runSteps_sound false x ran).1, (runSteps_sound true x ran).1, fun v mem owed => ?_⟩
  simp only [Store.eval_load]
  unfold checkAgreement at agree
  split at agree <;> cases agree
  exact agreementGoals_sound x fun g hg =>
    Normal.prove_sound ‹_› g (List.mem_flatMap.mpr ⟨v, List.mem_filter.mpr ⟨mem, owed⟩, hg⟩)

theorem check_correct {p : Problem} {notes} (e : check p = .ok notes) : Correct (.fixed p) := by
  simp only [check, bind_eq_ok] at e
  obtain ⟨_, fixed, trace, ran, _, claim, -⟩ := e
  exact Problem.correct_of_meets fixed fun _ _ x => ⟨_, (runSteps_sound false x ran).1, checkClaim_sound x claim⟩

end Lark
