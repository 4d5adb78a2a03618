import Lark.Check.Term
import Lark.Check.Normal.Masked
/-! The outcome of a term from the outcomes of its operands. -/
namespace Lark.Normal
open RealFunctions
variable {w : World} {A : List Test}

noncomputable abbrev valueOf (w : World) (t : Term) (strict : Bool) : Val (Ext w.K) := t.eval strict w.input

/-- What is known of `t` under the assumptions. -/
abbrev Entry (A : List Test) (t : Term) := {o : Outcome // ∀ w, Assumed w A → o.Describes w (valueOf w t)}

def Entry.unknown {t : Term} : Entry A t := ⟨.unknown, by simp⟩

def Entry.unary (op : Op1) {a : Term} (x : Entry A a) : Build (Entry A (.unary op a)) := do
  let ⟨o, ho⟩ ← x.val.value.unary A op
  let exact := o.exact && (x.val.conditions.isEmpty || x.val.exact && op matches .float _)
  return ⟨{ value := o.value, conditions := union x.val.conditions o.conditions, exact }, fun w h => by
    have hx := x.property w h
    have ho := fun c => ho w h (valueOf w a) (hx.1 c)
    refine ⟨fun c => (ho (assumed_union.mp c).1).1 (assumed_union.mp c).2, fun e c => ?_⟩
    simp only [exact, Bool.and_eq_true, Bool.or_eq_true, List.isEmpty_iff, assumed_union] at e c
    by_cases cx : Assumed w x.val.conditions
    · exact (ho cx).2 e.1 (c ⟨cx, ·⟩)
    · obtain ⟨ex, float⟩ := e.2.resolve_left fun e => cx (e ▸ assumed_nil)
      have := hx.2 ex cx
      split at float <;> simp_all [valueOf, Term.eval, Val.unary, Ext.ops, Ext.fn1]⟩

/-- The result is NaN if either operand is. -/
def spreadsNaN (op : Op2) (a b : Term) : Bool :=
  op matches .float .add | .float .sub | .float .mul | .float .div | .float .max | .float .min &&
    a.kind = .float && b.kind = .float

theorem spreadsNaN_value {op a b} (s : spreadsNaN op a b)
    (h : valueOf w a true = .float .nan ∨ valueOf w b true = .float .nan) :
    valueOf w (.binary op a b) true = .float .nan := by
  simp only [spreadsNaN, Bool.and_eq_true, decide_eq_true_eq] at s
  obtain ⟨x, hx⟩ : Kind.float.Describes _ := s.1.2 ▸ a.kind_describes true w.input
  obtain ⟨y, hy⟩ : Kind.float.Describes _ := s.2 ▸ b.kind_describes true w.input
  simp only [valueOf, Term.eval, hx, hy, Val.float.injEq] at h ⊢
  have s := s.1.1
  split at s <;> first | contradiction | rcases h with rfl | rfl <;> first | rfl | cases x <;> rfl

def Entry.binary (op : Op2) {a b : Term} (x : Entry A a) (y : Entry A b) :
    Build (Entry A (.binary op a b)) := do
  let ⟨o, ho⟩ ← Value.binary A op x.val.value y.val.value
  let before := union x.val.conditions y.val.conditions
  let exact := o.exact && (before.isEmpty || x.val.exact && y.val.exact && spreadsNaN op a b)
  let bulk := match o.value with
    | .float (.finite z) => 16 < z.size
    | _ => false
  return ⟨{ value := o.value, conditions := union before o.conditions, exact, bulk }, fun w h => by
    have hx := x.property w h
    have hy := y.property w h
    have ho := fun c : Assumed w before =>
      ho w h (valueOf w a) (valueOf w b) (hx.1 (assumed_union.mp c).1) (hy.1 (assumed_union.mp c).2)
    refine ⟨fun c => (ho (assumed_union.mp c).1).1 (assumed_union.mp c).2, fun e c => ?_⟩
    simp only [exact, Bool.and_eq_true, Bool.or_eq_true, List.isEmpty_iff] at e
    by_cases cb : Assumed w before
    · exact (ho cb).2 e.1 fun co => c (assumed_union.mpr ⟨cb, co⟩)
    · obtain ⟨⟨ex, ey⟩, s⟩ := e.2.resolve_left fun e => cb (e ▸ assumed_nil)
      exact spreadsNaN_value s
        ((Classical.not_and_iff_not_or_not.mp (mt assumed_union.mpr cb)).imp (hx.2 ex) (hy.2 ey))⟩

/-- A condition as a test. -/
structure Guard (A : List Test) (c : Term) where
  test : Test
  conditions : List Test
  ok : ∀ w, Assumed w A → Assumed w conditions → ∀ s,
    ∃ width n, valueOf w c s = .word (.int width n) ∧ (test.Holds w ↔ n ≠ 0)

def Entry.guard {c : Term} (x : Entry A c) : Build (Option (Guard A c)) :=
  match e : x.val.value with
  | .int i => do
    let ⟨T, hT⟩ ← i.test
    return some ⟨T, x.val.conditions, fun w a c s => by
      obtain ⟨n, e, is⟩ : (Value.int i).Is w _ := e ▸ (x.property w a).1 c s
      exact ⟨_, n, e, hT w n is⟩⟩
  | _ => return none

open Classical in
theorem Guard.select {c : Term} (g : Guard A c) (h : Assumed w A) (k : Assumed w g.conditions) (a b s) :
    valueOf w (.select c a b) s = valueOf w (if g.test.Holds w then a else b) s := by
  obtain ⟨_, n, e, t⟩ := g.ok w h k s
  simp only [valueOf] at e
  by_cases n = 0 <;> simp_all [valueOf, Term.eval, Val.select]

/-- A select whose condition is decided. -/
def Guard.taken {c a b : Term} (g : Guard A c) (yes : Bool) (h : ∀ w, Assumed w A → (g.test.Holds w ↔ yes))
    (x : Outcome) (hx : ∀ w, Assumed w A → x.Describes w (valueOf w (if yes then a else b))) :
    Entry A (.select c a b) :=
  ⟨{ value := x.value, conditions := union g.conditions x.conditions, exact := g.conditions.isEmpty && x.exact },
    fun w A => by
      have e (k : Assumed w g.conditions) (s) : valueOf w (.select c a b) s = valueOf w (if yes then a else b) s := by
        rw [g.select A k]; simp only [h w A]
      have hx := hx w A
      simp only [Outcome.Describes, assumed_union, Bool.and_eq_true, List.isEmpty_iff] at hx ⊢
      refine ⟨fun k s => e k.1 s ▸ hx.1 k.2 s, fun ⟨nil, exact⟩ k => ?_⟩
      have : Assumed w g.conditions := nil ▸ assumed_nil
      rw [e this]; exact hx.2 exact (k ⟨this, ·⟩)⟩

/-- A select whose condition is open. The condition discharges what it can of each arm's conditions. -/
def Guard.both {c a b : Term} (g : Guard A c) (x : Entry A a) (y : Entry A b) :
    Build (Entry A (.select c a b)) := do
  let ⟨value, hv⟩ ← Value.select A g.test x.val.value y.val.value
  let D ← definitions
  let rest (T : Test) (l : List Test) := l.filter (!·.follows D [T])
  have all {w T l} (t : T.Holds w) (h : Assumed w (rest T l)) : Assumed w l := fun S mem => by
    by_cases f : S.follows D [T]
    · exact Test.follows_holds f (by simpa)
    · exact h S (by simp [rest, mem, f])
  -- Where both arms are NaN the condition does not matter, as in a leaky ReLU of a quotient.
  if same : !x.val.conditions.isEmpty ∧ x.val.exact ∧ y.val.exact ∧ c.kind matches .int _ ∧
      implies D x.val.conditions x.val.conditions y.val.conditions ∧
      implies D y.val.conditions y.val.conditions x.val.conditions ∧
      implies D x.val.conditions x.val.conditions g.conditions then
    return ⟨{ value, conditions := x.val.conditions }, fun w h => by
      obtain ⟨-, ex, ey, int, xy, yx, xg⟩ := same
      refine ⟨fun k s => hv w h _ ?_, fun _ k => ?_⟩
      · rw [g.select h (implies_assumed xg k k)]; split
        · exact (x.property w h).1 k s
        · exact (y.property w h).1 (implies_assumed xy k k) s
      · have ha := (x.property w h).2 ex k
        have hb := (y.property w h).2 ey fun l => k (implies_assumed yx l l)
        have := c.kind_describes true w.input
        split at int <;> simp_all [Kind.Describes]
        obtain ⟨n, e⟩ := this
        simp_all [valueOf, Term.eval, Val.select]⟩
  let conditions := union g.conditions (union (rest g.test x.val.conditions) (rest g.test.not y.val.conditions))
  return ⟨{ value, conditions, exact := conditions.isEmpty }, fun w h => by
    refine ⟨fun k s => hv w h _ ?_, fun e k => absurd (List.isEmpty_iff.mp e ▸ assumed_nil) k⟩
    simp only [conditions, assumed_union] at k
    rw [g.select h k.1]; split
    · exact (x.property w h).1 (all ‹_› k.2.1) s
    · exact (y.property w h).1 (all (by simpa) k.2.2) s⟩

end Lark.Normal
