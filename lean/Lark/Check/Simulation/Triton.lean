import Lark.Check.Simulation.Formula
import Lark.Spec.Triton.Program
/-! Triton's regions simulate. -/
namespace Lark.Domain.Hom
open Triton
variable {V W : Type} {D : Domain V} {E : Domain W} {h : V → W} (H : D.Hom E h) (context : Context)

variable (h) in
def Results (a : List (Tensor V) × Clock) (b : List (Tensor W) × Clock) : Prop := Tensors h a.1 b.1 ∧ b.2 = a.2

theorem append_scope {ss : Array (Tensor V)} {ts : Array (Tensor W)} {as bs}
    (r : Tensors h ss.toList ts.toList) (r' : Tensors h as bs) :
    Tensors h (ss ++ as).toList (ts ++ bs).toList := by
  simpa using r.append r'

theorem map_get {s : Option (Tensor V)} {t} (r : Option.Rel (Tensor.Refines h) s t) (i : Nat) :
    t.map (·.get i) = (s.map (·.get i)).map h := by
  cases r with
  | none => rfl
  | some r => simp [r.get]

include H

theorem lookup {ss : Array (Tensor V)} {ts : Array (Tensor W)} (r : Tensors h ss.toList ts.toList) (x : Var) :
    (Triton.lookup D ss x).Refines h (Triton.lookup E ts x) := by
  unfold Triton.lookup
  rcases r.at x with ⟨a, b⟩ | ⟨s, t, a, b, r⟩ <;> rw [a, b]
  · exact H.scalar _
  · exact r

theorem lane {ty pointer mask fill action loc phase shape id} {after after' : AccessId → Bool}
    (waits : ∀ id, after id → after' id) :
    (Triton.lane D context ty pointer mask fill action ⟨loc, phase, shape, id, after⟩).Refines h (fun v w => w = h v)
      (Triton.lane E context ty (h pointer) (mask.map h) (h fill) (action.map h) ⟨loc, phase, shape, id, after'⟩) := by
  refine .lift_bind (fun n e => ?_) fun on => ?_
  · cases mask
    · exact e
    · exact H.int e
  split
  · exact .done rfl
  split
  · rename_i k; rw [H.known_pointer k]; exact .touch waits
  · exact .fail

theorem load {loc ty p q mask mask' fill fill' clock} (r : Tensor.Refines h p q)
    (rm : Option.Rel (Tensor.Refines h) mask mask') (rf : Option.Rel (Tensor.Refines h) fill fill') :
    (Triton.load D context loc ty p mask fill clock).Refines h (Results h)
      (Triton.load E context loc ty q mask' fill' clock) := by
  simp only [Triton.load, r.shape, r.get, map_get rm]
  refine .bind (.lanes _ fun i => ?_) fun vs ws e => .done ⟨.cons (H.ofArray (by simp [e, ← H.mark]) fun i id => ?_) .nil, rfl⟩
  · cases rf with
    | none => simp only [← H.word]; exact H.lane context (action := .read) fun _ e => e
    | some rf => simp only [rf.get]; exact H.lane context (action := .read) fun _ e => e
  · have := r.after i id; grind

theorem store {loc ty atomic p q v w mask mask' clock} (r : Tensor.Refines h p q) (rv : Tensor.Refines h v w)
    (rm : Option.Rel (Tensor.Refines h) mask mask') :
    (Triton.store D context loc ty atomic p v mask clock).Refines h (Results h)
      (Triton.store E context loc ty atomic q w mask' clock) := by
  simp only [Triton.store, r.shape, r.get, rv.get, map_get rm, ← H.word]
  refine .bind (.lanes _ fun i => ?_) fun _ _ _ => .done ⟨.nil, rfl⟩
  have waits : ∀ id, (v.after i id || p.after i id) → (w.after i id || q.after i id) := fun id => by
    have := r.after i id; have := rv.after i id; grind
  cases atomic
  · exact H.lane context (action := .write _) waits
  · exact H.lane context (action := .accumulate _ _) waits

theorem op (o : Op) (loc clock) {ss ts} (r : Tensors h ss ts) :
    (o.run D context loc clock ss).Refines h (Results h) (o.run E context loc clock ts) := by
  cases o with
  | compute o => exact (H.operator o loc r).bind fun _ _ r => .done ⟨r, rfl⟩
  | programId | numPrograms => exact .done ⟨.cons (H.scalar _) .nil, rfl⟩
  | barrier => exact .done ⟨.nil, rfl⟩
  | unsupported => exact .fail
  | load => match r with
    | .nil => exact .fail
    | .cons r rs => exact H.load context r (rs.getElem? 0) (rs.getElem? 1)
  | store => match r with
    | .nil | .cons _ .nil => exact .fail
    | .cons r (.cons rv rs) => exact H.store context r rv (rs.getElem? 0)

theorem mergeTensors {c : V} {taken : Prop} [Decidable taken]
    (sel : ∀ a b, E.select (h c) a b = if taken then a else b) {as bs ms ts}
    (e : Triton.mergeTensors D c as bs = some ms) (r : Tensors h (if taken then as else bs) ts) :
    Tensors h ms ts := by
  fun_induction Triton.mergeTensors D c as bs generalizing ms ts with
  | case1 => cases e; simpa using r
  | case2 a as b bs same ih =>
    obtain ⟨ms, e', rfl⟩ := Option.map_eq_some_iff.mp e
    by_cases t : taken <;> simp only [t, if_true, if_false] at r ih sel <;> cases r <;> rename_i r rs <;>
      exact .cons ⟨by simp [r.shape, same], by simp [H.select, sel, r.get],
        fun i id e => r.after i id (by simp_all)⟩ (ih e' rs)
  | case3 | case4 => cases e

theorem merge {c : V} {taken : Prop} [Decidable taken] (sel : ∀ a b, E.select (h c) a b = if taken then a else b)
    {fault p p' q q'} (r : Proc.Refines h (Results h) p q) (r' : Proc.Refines h (Results h) p' q') :
    (Triton.merge D c fault p p').Refines h (Results h) (if taken then q else q') := by
  fun_cases Triton.merge D c fault p p' <;> try exact .fail
  rename_i e
  cases r; cases r'
  rename_i r _ r'
  split <;> rename_i t
  · exact .done ⟨H.mergeTensors sel e (by simpa [t] using r.1), r.2⟩
  · exact .done ⟨H.mergeTensors sel e (by simpa [t] using r'.1), r'.2⟩

theorem repeatWhile {loc test test' body body'}
    (t : ∀ as bs clock, Tensors h as bs → Proc.Refines h (Results h) (test as clock) (test' bs clock))
    (b : ∀ as bs clock, Tensors h as bs → Proc.Refines h (Results h) (body as clock) (body' bs clock)) :
    ∀ rounds as bs clock, Tensors h as bs → (Triton.repeatWhile D loc test body rounds as clock).Refines h
      (Results h) (Triton.repeatWhile E loc test' body' rounds bs clock)
  | 0, _, _, _, _ => .fail
  | rounds + 1, as, bs, clock, r => by
    refine (t as bs clock r).bind fun ⟨_, _⟩ ⟨_, _⟩ ⟨r, e⟩ => ?_
    cases e
    cases r with
    | nil => exact .fail
    | cons rc rs =>
      refine .lift_bind (fun _ e => rc.get 0 ▸ H.int e) fun go => ?_
      split
      · exact .done ⟨rs, rfl⟩
      · exact (b _ _ _ rs).bind fun _ _ r => r.2 ▸ repeatWhile t b rounds _ _ _ r.1

theorem region (region : Region) : ∀ {ss : Array (Tensor V)} {ts : Array (Tensor W)} (clock),
    Tensors h ss.toList ts.toList →
    (region.run D context ss clock).Refines h (Results h) (region.run E context ts clock) := by
  induction region <;> intro ss ts clock r <;> simp only [Region.run]
  all_goals have values := Each.of_map (H.lookup r)
  case yield => exact .done ⟨values _, rfl⟩
  case op ih => exact (H.op context _ _ _ (values _)).bind fun _ _ x => x.2 ▸ ih _ (append_scope r x.1)
  case call body ih =>
    exact (body clock (by simpa using values _)).bind fun _ _ x => x.2 ▸ ih _ (append_scope r x.1)
  case branch onTrue onFalse ih =>
    refine .bind (R := Results h) ?_ fun _ _ x => x.2 ▸ ih _ (append_scope r x.1)
    rw [(H.lookup r _).get]
    split
    · rename_i k
      simp only [H.known_int k]
      split
      · exact onTrue _ r
      · exact onFalse _ r
    · rename_i k
      obtain ⟨n, k, sel⟩ := H.known_open k
      simp only [k]
      exact H.merge sel (onTrue _ r) (onFalse _ r)
    · exact .fail
  case forLoop body ih =>
    simp only [(H.lookup r _).get]
    refine .lift_bind (fun _ => H.int) fun _ => .lift_bind (fun _ => H.int) fun _ =>
      .lift_bind (fun _ => H.int) fun _ => .lift_bind (fun _ e => e) fun _ => ?_
    exact .bind (R := Results h)
      (.iterate (fun _ _ _ x => x.2 ▸ body _ (append_scope r (.cons (H.scalar _) x.1))) _ _ _ _ ⟨values _, rfl⟩)
      fun _ _ x => x.2 ▸ ih _ (append_scope r x.1)
  case whileLoop test body ih =>
    refine .bind (R := Results h) (H.repeatWhile ?_ ?_ _ _ _ _ (values _)) fun _ _ x => x.2 ▸ ih _ (append_scope r x.1)
    · exact fun _ _ clock x => test clock (append_scope r x)
    · exact fun _ _ clock x => body clock (append_scope r x)

end Lark.Domain.Hom
