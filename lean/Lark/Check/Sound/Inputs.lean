import Lark.Check.Inputs
import Lark.Check.Simulation.Store
import Lark.Check.Simulation.Symbolic
/-! Every input that a task allows is a value of the initial terms. -/
namespace Lark
open Lean.Grind
variable {K : Type} [Reals K] (strict : Bool) (x : Nat → Nat → K)

/-- The memory that a store of terms stands for. -/
abbrev Store.eval (s : Store Term) : Memory (Val (Ext K)) := Memory.map (Term.eval strict x) s.get

theorem Floats.eval_clamp {r : Floats} {t : Term} {y : K} (e : t.eval strict x = .float (.finite y))
    (low : ∀ q ∈ r.low, ¬y < RealFunctions.ofRat q) (high : ∀ q ∈ r.high, ¬RealFunctions.ofRat q < y) :
    (r.clamp t).eval strict x = .float (.finite y) := by
  obtain ⟨_ | _, _ | _, _⟩ := r <;>
    simp_all [clamp, Term.eval, Val.binary, Ext.ops, Ext.fn2, Ext.max, Ext.min, Ext.number, Ext.isNaN, Ext.lt]

open Classical in
theorem eval_orSpecial {flag : Nat → Term} {finite : Term} {also : List (Number × Nat)} {v : Ext K}
    (flags : ∀ p ∈ also, (flag p.2).eval strict x = .float (.finite (if v = .number p.1 then -1 else 0)))
    (allowed : (∃ p ∈ also, v = .number p.1) ∨ finite.eval strict x = .float v) :
    (orSpecial flag finite also).eval strict x = .float v := by
  have zero : (Ext.number (.ratio 0) : Ext K) = .finite 0 := by
    simp only [Ext.number, Reals.ofRat_def, Rat.zero_num, Ring.intCast_zero]; congr 1; grind
  induction also with
  | nil => simpa [orSpecial] using allowed
  | cons p also ih =>
    rw [List.forall_mem_cons] at flags
    have negative : (-1 : K) < 0 := OrderedRing.neg_one_lt_zero
    have irreflexive : ¬(0 : K) < 0 := by grind
    simp only [orSpecial, List.foldr_cons, Term.eval, flags.1, zero] at ih ⊢
    by_cases chosen : v = .number p.1
    · simp [chosen, Val.binary, Val.select, Ext.ops, Ext.compare, Ext.lt, Word.bool, negative]
    · simpa [chosen, Val.binary, Val.select, Ext.ops, Ext.compare, Ext.lt, Word.bool, irreflexive]
        using ih flags.2 (by simpa [chosen] using allowed)

open Classical in
/-- The values of the terms' inputs at which the initial terms are these floats. -/
noncomputable def pointOf (allocations : Array Allocation) (floats : Nat → Nat → Ext K) (a i : Nat) : K :=
  let n := allocations.size
  if a < n then (match floats a i with | .finite y => y | _ => 0)
  else if floats (a % n) i = Ext.number (K := K) ((floatsOf allocations (a % n)).also[a / n - 1]?.getD .nan) then -1 else 0

theorem eval_inputTerm {allocations : Array Allocation} {floats : Nat → Nat → Ext K} {a i : Nat} (inside : a < allocations.size)
    (allowed : (floatsOf allocations a).Allows (floats a i)) :
    (inputTerm allocations a i).eval strict (pointOf allocations floats) = .float (floats a i) := by
  simp only [inputTerm]
  refine eval_orSpecial strict _ (v := floats a i) (fun p mem => ?_) (allowed.imp (fun mem => ?_) fun ⟨y, e, low, high⟩ => ?_)
  · have outside : ¬a + (p.2 + 1) * allocations.size < allocations.size := by rw [Nat.succ_mul]; omega
    rw [Term.eval, pointOf, if_neg outside, Nat.add_mul_mod_self_right, Nat.mod_eq_of_lt inside,
      Nat.add_mul_div_right _ _ (Nat.zero_lt_of_lt inside), Nat.div_eq_of_lt inside, Nat.zero_add, Nat.add_sub_cancel,
      List.mem_zipIdx_iff_getElem?.mp mem, Option.getD_some]
  · obtain ⟨n, mem, e⟩ := List.mem_map.mp mem
    obtain ⟨k, found⟩ := List.getElem?_of_mem mem
    exact ⟨(n, k), List.mem_zipIdx_iff_getElem?.mpr found, e.symm⟩
  · rw [e]; exact Floats.eval_clamp strict _ (by simp [Term.eval, pointOf, inside, e]) low high

theorem eval_initialStore {p : Problem} {inputs : Inputs K} (fixed : checkIntegersFixed p.allocations = .ok ())
    (allowed : p.Allows inputs) : (initialStore p.allocations).eval strict (pointOf p.allocations inputs.floats) =
      .initial (reals K strict) p.allocations (fun a i => .float (inputs.floats a i)) inputs.indices := by
  rw [Store.eval, initialStore, Store.get_base, (Term.hom strict _ false).initial]
  funext addr
  unfold checkIntegersFixed at fixed
  split at fixed <;> cases fixed
  have fixed := Array.find?_eq_none.mp ‹_›
  cases found : p.allocations[addr.alloc]? <;> simp only [Memory.initial, found]
  rename_i allocation
  have allowed := allowed.contents _ _ found
  have fixed := fixed _ (Array.mem_of_getElem? found)
  obtain ⟨_, _, _, _, _ | r | _ | _, _⟩ := allocation <;> try rfl
  · congr 1
    exact eval_inputTerm strict (Array.getElem?_eq_some_iff.mp found).1 (by simpa [floatsOf, found] using allowed _)
  · simp [Allocation.hasIndices] at fixed

end Lark
