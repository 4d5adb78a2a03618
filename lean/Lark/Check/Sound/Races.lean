import Lark.Check.Races
import Lark.Check.Simulation.Memory
/-! The race check is sound. -/
namespace Lark
variable {K : Type} [Reals K] (strict : Bool) (x : Nat → Nat → K)

theorem isOk_iff {ε : Type} {e : Except ε Unit} : e.isOk ↔ e = .ok () := by
  cases e <;> simp [Except.isOk, Except.toBool]

theorem Term.same_sound {a b : Term} (e : a.same b) : a.eval strict x = b.eval strict x := by
  simp only [same, withPtrEq, ShareCommon.shareCommon', Bool.or_eq_true, isOk_iff] at e
  rcases e with e | e
  · rw [of_decide_eq_true e]
  · exact Normal.prove_sound e _ (.head _) K x strict

theorem Access.commutes_sound {equalStores} {a b : Access Term} (e : a.commutes equalStores b) :
    (a.map (Term.eval strict x)).Commute (b.map (Term.eval strict x)) := by
  obtain ⟨c, p⟩ := a
  obtain ⟨d, q⟩ := b
  rcases Bool.or_eq_true .. ▸ e with e | e
  · refine .inl fun a => ?_
    simp only [Cell.apart, map, Cell.Covers] at e ⊢
    grind
  · refine .inr ?_
    cases p <;> cases q <;> simp_all [map, Action.map]
    exact Term.same_sound strict x e.2

theorem findClash_sound {α : Type} {key : α → Addr} {ok : α → α → Bool} {l seen}
    (e : findClash key ok l seen = none) :
    (∀ b ∈ l, ∀ a ∈ seen.getD (key b) [], ok a b) ∧ l.Pairwise fun a b => key a = key b → ok a b := by
  fun_induction findClash key ok l seen with
  | case1 => simp
  | case2 => cases e
  | case3 y rest seen earlier none ih =>
    obtain ⟨old, pairs⟩ := ih e
    simp only [Std.HashMap.getD_insert, List.find?_eq_none, earlier] at old none
    simp only [List.pairwise_cons, List.forall_mem_cons]
    refine ⟨⟨by grind, fun b hb a ha => old b hb a ?_⟩, fun b hb same => old b hb y (by simp [same]), pairs⟩
    grind

/-- Accesses in different buckets, or to an allocation that nothing writes, commute. -/
theorem commutes_of_fits {written} {a b : Tagged} (fa : a.1.fits written) (fb : b.1.fits written)
    (unchecked : ¬(written a.1.cell.alloc ∧ written b.1.cell.alloc ∧ a.key = b.key)) :
    a.1.commutes false b.1.toAccess := by
  simp only [Event.fits, Tagged.key, Access.commutes, Cell.apart, Access.isRead] at *
  grind

theorem pairwise_of_findClash {written equalStores} {logs : List (List (Event Term))}
    (fits : ¬!logs.all (·.all (·.fits written)))
    (e : findClash Tagged.key (Tagged.ok equalStores) (tagged written logs) {} = none) :
    (logs.zipIdx.flatMap fun (log, i) => log.map (·, i)).Pairwise fun a b => Tagged.ok equalStores a b := by
  have pairs := (findClash_sound e).2
  have fits : ∀ log ∈ logs, ∀ e ∈ log, e.fits written := by simpa using fits
  have : tagged written logs = (logs.zipIdx.flatMap fun (log, i) => log.map (·, i)).filter (written ·.1.cell.alloc) := by
    simp [tagged, List.filter_flatMap, List.filter_map, Function.comp_def]
  rw [this, List.pairwise_filter] at pairs
  have fit : ∀ a ∈ logs.zipIdx.flatMap fun (log, i) => log.map (·, i), a.1.fits written := by
    simp only [List.mem_flatMap, List.mem_map]
    rintro _ ⟨l, hl, e, he, rfl⟩
    exact fits _ (List.fst_mem_of_mem_zipIdx hl) _ he
  refine pairs.imp_of_mem fun {a b} ha hb checked => ?_
  have := commutes_of_fits (fit a ha) (fit b hb)
  grind [Tagged.ok]

theorem raceFree_of_pairwise {equalStores} {logs : List (List (Event Term))} {logs'}
    (r : Each (Each (Event.Refines (Term.eval strict x))) logs logs')
    (pairs : (logs.zipIdx.flatMap fun (log, i) => log.map (·, i)).Pairwise fun a b => Tagged.ok equalStores a b) :
    RaceFree logs' := by
  obtain ⟨within, between⟩ := List.pairwise_flatMap.mp pairs
  have cases {a b i j a' b'} (ra : Event.Refines (Term.eval strict x) a a') (rb : Event.Refines (Term.eval strict x) b b')
      (ok : Tagged.ok equalStores (a, i) (b, j)) : i = j ∧ a'.origin.before b'.origin ∨ a'.Commute b'.toAccess := by
    simp only [Tagged.ok, Bool.or_eq_true, Bool.and_eq_true, decide_eq_true_eq] at ok
    rw [ra.access, rb.access]
    rcases ok with (c | ⟨same, before⟩) | c
    · exact .inr (Access.commutes_sound strict x c)
    · have := rb.after a.origin.id
      simp only [Origin.before, ra.phase, rb.phase, ra.shape, rb.shape, ra.id, rb.id] at before ⊢
      grind
    · exact .inr (Access.commutes_sound strict x c)
  constructor
  · intro log' mem
    obtain ⟨log, mem, r⟩ := r.exists_left mem
    obtain ⟨i, at_i⟩ := List.getElem?_of_mem mem
    have := List.pairwise_map.mp (within (log, i) (List.mem_zipIdx_iff_getElem?.mpr at_i))
    exact r.pairwise this fun _ _ _ _ ra rb ok => (cases ra rb ok).imp_left (·.2)
  · have distinct : logs.zipIdx.Pairwise (·.2 < ·.2) := by
      rw [← List.pairwise_map (R := (· < ·)), List.zipIdx_map_snd]; exact List.pairwise_lt_range' _
    have : logs.Pairwise fun l₁ l₂ => ∃ i j, i ≠ j ∧ ∀ a ∈ l₁, ∀ b ∈ l₂, Tagged.ok equalStores (a, i) (b, j) := by
      rw [← List.zipIdx_map_fst 0 logs, List.pairwise_map]
      exact (distinct.and between).imp fun ⟨lt, ok⟩ => ⟨_, _, Nat.ne_of_lt lt, fun a ha b hb =>
        ok _ (List.mem_map_of_mem ha) _ (List.mem_map_of_mem hb)⟩
    refine r.pairwise this fun _ _ _ _ r₁ r₂ ⟨i, j, ne, ok⟩ a' ha b' hb => ?_
    obtain ⟨a, ha, ra⟩ := r₁.exists_left ha
    obtain ⟨b, hb, rb⟩ := r₂.exists_left hb
    exact (cases ra rb (ok a ha b hb)).resolve_left (ne ·.1)

theorem checkRaces_sound {layout first logs logs' notes} (e : checkRaces layout first logs = .ok notes)
    (r : Each (Each (Event.Refines (Term.eval strict x))) logs logs') : RaceFree logs' := by
  revert e
  fun_cases checkRaces layout first logs <;> intro e <;> cases e
  all_goals rename_i found; exact raceFree_of_pairwise strict x r (pairwise_of_findClash ‹_› found)

end Lark
