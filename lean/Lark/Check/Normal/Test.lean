import Lark.Check.Normal.Table
/-!
Tests on the sign of a monomial. Comparisons, side conditions and the assumptions of a case split are
all tests.
-/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World} {D : Definitions}

structure Test where
  mono : Mono
  mask : Sign

def Test.Holds (w : World) (T : Test) : Prop := T.mask.Has (T.mono.eval w)

def Assumed (w : World) (A : List Test) : Prop := ∀ T ∈ A, T.Holds w

@[simp] theorem assumed_nil : Assumed w [] := nofun
@[simp] theorem assumed_cons {T A} : Assumed w (T :: A) ↔ T.Holds w ∧ Assumed w A := by simp [Assumed]
@[simp] theorem assumed_append {A B} : Assumed w (A ++ B) ↔ Assumed w A ∧ Assumed w B :=
  List.forall_mem_append

def Test.const (b : Bool) : Test := ⟨[], ⟨b, b, b⟩⟩
def Test.not (T : Test) : Test := ⟨T.mono, T.mask.not⟩
def Test.same (S T : Test) : Bool := S.mask = T.mask && S.mono.same T.mono

@[simp] theorem Test.holds_const {b} : (const b).Holds w ↔ b := by simp [const, Holds, Sign.Has]; grind
@[simp] theorem Test.holds_not {T : Test} : T.not.Holds w ↔ ¬T.Holds w := by simp [not, Holds]

theorem Test.same_holds {S T : Test} (h : S.same T) : S.Holds w ↔ T.Holds w := by
  simp only [same, Bool.and_eq_true, decide_eq_true_eq] at h
  simp [Holds, h.1, Mono.same_eval h.2]

/-- Merges two lists that have their newest test first. -/
def union : List Test → List Test → List Test
  | [], A | A, [] => A
  | S :: A, T :: B =>
    if S.same T then S :: union A B
    else if T.mono.le S.mono then S :: union A (T :: B) else T :: union (S :: A) B

@[simp] theorem assumed_union {A B} : Assumed w (union A B) ↔ Assumed w A ∧ Assumed w B := by
  fun_induction union A B <;> simp [*] <;> grind [Test.same_holds]

/-- Replaces each factor. -/
@[specialize] def Mono.replace (g : Factor → Product) : Mono → Product
  | [] => .const 1
  | f :: m => (g f).mul (replace g m)

theorem Mono.eval_replace {u : w.K → w.K} (mul : ∀ a b, u (a * b) = u a * u b) {g : Factor → Product}
    (h : ∀ f, u ((g f).eval w) = u (power (f.atom.eval w) f.power)) (m : Mono) :
    u ((m.replace g).eval w) = u (m.eval w) := by
  induction m <;> simp [replace, *]

theorem power_sign {K : Type} [Reals K] (a : K) (k : Int) :
    (power a k = 0 ↔ a = 0) ∧ (power a k < 0 ↔ a < 0 ∧ k % 2 ≠ 0) := by
  have zero := @power_eq_zero K _ a k
  have neg := fun h => (Sign.has_negative (a := a)).mpr h |>.power k
  have pos := fun h => @power_pos K _ a h k
  generalize power a k = b at *
  by_cases k % 2 = 0 <;> simp [Sign.power, Sign.Has, Sign.size, Sign.negative, *] at neg <;> grind

theorem root_eq_zero {K : Type} [Reals K] {a : K} : root a = 0 ↔ a = 0 :=
  ⟨fun h => Classical.byContradiction (root_multiplicative.ne_zero · h),
    fun h => by rw [h, root_multiplicative.zero]⟩

/-- The simplest product with the sign of the factor. -/
def Factor.core (D : Definitions) (f : Factor) : Product :=
  if f.atom.sign.within .positive then .const 1
  else match argOf D .abs f.atom, argOf D .root f.atom with
    | some t, _ | _, some t => t.pow 0
    | none, none => ⟨1, [⟨f.atom, if f.power % 2 = 0 ∨ f.atom.sign.within .nonneg then 0 else 1⟩]⟩

theorem Factor.signum_core (f : Factor) :
    signum ((f.core D).eval w) = signum (Normal.power (f.atom.eval w) f.power) := by
  have has := f.atom.sign_has w
  have s := power_sign (f.atom.eval w) f.power
  generalize Normal.power (f.atom.eval w) f.power = b at *
  fun_cases core D f
  · have := has.pos ‹_›; simp [signum]; grind
  · rename_i t h
    have : f.atom.eval w = abs (t.eval w) := argOf_eval h w
    have := power_sign (t.eval w) 0
    simp [signum, abs] at *; grind
  · rename_i t h _
    have : f.atom.eval w = root (t.eval w) := argOf_eval h w
    have := power_sign (t.eval w) 0
    have := root_nonneg (t.eval w)
    have := @root_eq_zero _ _ (t.eval w)
    simp [signum] at *; grind
  · have := power_sign (f.atom.eval w) 0
    have := has.nonneg
    split <;> simp [signum] <;> grind

def Product.core (D : Definitions) (t : Product) : Product :=
  (Product.const t.coef).mul (t.mono.replace (·.core D))

theorem Product.signum_core (t : Product) : signum ((t.core D).eval w) = signum (t.eval w) := by
  rw [core, eval_mul, signum_mul, Mono.eval_replace signum_mul Factor.signum_core]
  simp [eval, const, signum_mul]

/-- Tests a product whose factors are already simple. -/
def Test.plain (t : Product) (mask : Sign) : Test :=
  if t.coef = 0 then .const mask.zero
  else
    let mask := if t.coef < 0 then mask.flip else mask
    if mask.neg = mask.pos then ⟨t.mono.pow 0, mask⟩
    else if t.mono.sign.within .nonneg then ⟨t.mono, { mask with neg := mask.pos }⟩ else ⟨t.mono, mask⟩

theorem Test.holds_plain (t : Product) (mask : Sign) : (plain t mask).Holds w ↔ mask.Has (t.eval w) := by
  have c := @ofRat_sign w.K _ t.coef
  have z := power_sign (t.mono.eval w) 0
  have n := (t.mono.sign_has w).nonneg
  fun_cases plain t mask
  · simp [Product.eval, Sign.Has, *]; grind
  all_goals
    have : 0 < t.coef ↔ ¬t.coef < 0 := by grind
    simp +zetaDelta only [Holds, Product.eval, Sign.Has, mul_sign, mul_eq_zero, Mono.eval_pow, c] at *
    by_cases h : t.coef < 0 <;> simp only [h, ↓reduceIte, Sign.flip] at * <;> grind (splits := 30)

/-- The canonical test for "`t` has one of these signs". -/
def Test.of (D : Definitions) (t : Product) (mask : Sign) : Test := plain ((t.core D).core D) mask

@[simp] theorem Test.holds_of (t : Product) (mask : Sign) :
    (of D t mask).Holds w ↔ mask.Has (t.eval w) := by
  rw [of, holds_plain, ← Sign.has_signum, Product.signum_core, Product.signum_core, Sign.has_signum]

theorem Mono.ne_zero_of_any {m : Mono} {a : Atom} (h : m.any (·.atom.same a)) (n : m.eval w ≠ 0) :
    a.eval w ≠ 0 := by
  induction m with
  | nil => simp at h
  | cons f m ih =>
    simp only [eval_cons, ne_eq, mul_eq_zero, power_eq_zero, List.any_cons, Bool.or_eq_true] at *
    rcases h with h | h
    · rw [← Atom.same_eval h]; grind
    · grind

def Atom.signUnder (a : Atom) : List Test → Sign
  | [] => a.sign
  | T :: A =>
    if T.mono.same [⟨a, 1⟩] then T.mask.meet (a.signUnder A)
    else if T.mask.zero = false ∧ T.mono.any (·.atom.same a) then Sign.nonzero.meet (a.signUnder A)
    else a.signUnder A

theorem Atom.signUnder_has (a : Atom) {A} (h : Assumed w A) : (a.signUnder A).Has (a.eval w) := by
  fun_induction signUnder a A with
  | case1 => exact a.sign_has w
  | case2 T A same ih => simp_all [Test.Holds, Mono.same_eval same]
  | case3 T A _ c ih =>
    rw [assumed_cons] at h
    simpa using ⟨Mono.ne_zero_of_any c.2 (h.1.ne c.1), ih h.2⟩
  | case4 => simp_all

def Mono.signUnder (m : Mono) (A : List Test) : Sign :=
  A.foldr (init := m.foldr (fun f s => ((f.atom.signUnder A).power f.power).mul s) .positive) fun T s =>
    if T.mono.same m then T.mask.meet s
    else if T.mask.within .null ∧ (T.mono.pow 0).same (m.pow 0) then Sign.null.meet s else s

theorem Mono.signUnder_has (m : Mono) {A} (h : Assumed w A) : (m.signUnder A).Has (m.eval w) := by
  refine List.foldrRecOn (motive := fun s : Sign => s.Has (m.eval w)) _ _ ?_ fun s hs T mem => ?_
  · induction m with
    | nil => simp; grind
    | cons f m ih => exact ((f.atom.signUnder_has h).power _).mul ih
  · have := h T mem
    split
    · simpa [hs, Test.Holds, Mono.same_eval ‹_›] using this
    split
    · rename_i c
      have e := Mono.same_eval c.2 w
      simp only [eval_pow, this.null c.1, zero_power] at e
      simpa [hs] using (power_eq_zero 0).mp e.symm
    · exact hs

def Product.signUnder (D : Definitions) (t : Product) (A : List Test) : Sign :=
  if A.isEmpty then t.sign
  else
    let c := (t.core D).core D
    (Sign.of c.coef).mul (c.mono.signUnder A)

theorem Product.signUnder_has (D) (t : Product) {A} (h : Assumed w A) :
    (t.signUnder D A).Has (t.eval w) := by
  unfold signUnder; split
  · exact t.sign_has w
  · rw [← Sign.has_signum, ← signum_core (D := D), ← signum_core (D := D), Sign.has_signum]
    exact (Sign.has_of _).mul (Mono.signUnder_has _ h)

/-- A monomial as a short sum, where it names one. -/
def Mono.opened (D : Definitions) (m : Mono) : Poly :=
  match m with
  | [⟨a, 1⟩] => match argsOf D .sum a with
    | some p => if (p.drop 8).isEmpty then p else [⟨1, m⟩]
    | none => [⟨1, m⟩]
  | _ => [⟨1, m⟩]

@[simp] theorem Mono.eval_opened (m : Mono) : (m.opened D).eval w = m.eval w := by
  fun_cases opened D m <;> simp
  exact (argsOf_sum ‹_› w).symm

/-- What one assumption says of `m` when they differ by something of known sign: `x > 1` gives `x > 0`. -/
def Test.bound (D : Definitions) (T : Test) (m : Mono) : Sign :=
  let (p, q) := (m.opened D, T.mono.opened D)
  let c := (p.getLastD (.const 1)).coef / (q.getLastD (.const 1)).coef
  (T.mask.mul (.of c)).add (Poly.normal (p ++ (q.scale (.const c)).neg)).sign

theorem Test.bound_has {T : Test} (h : T.Holds w) (m : Mono) : (T.bound D m).Has (m.eval w) := by
  simp only [bound]
  generalize (_ / _ : Rat) = c
  have := (h.mul (Sign.has_of c)).add
    (Poly.sign_has w (Poly.normal (m.opened D ++ ((T.mono.opened D).scale (.const c)).neg)))
  refine (congrArg _ ?_).mp this
  simp; grind

def Test.signUnder (D : Definitions) (T : Test) (A : List Test) : Sign :=
  (A.take 16).foldr (fun S s => (S.bound D T.mono).meet s) (T.mono.signUnder A)

/-- Whether the assumptions show that the test holds. -/
def Test.follows (D : Definitions) (T : Test) (A : List Test) : Bool := (T.signUnder D A).within T.mask

theorem Test.follows_holds {T : Test} {A} (f : T.follows D A) (h : Assumed w A) : T.Holds w :=
  Sign.Has.within (w := f) <| List.foldrRecOn (motive := fun s : Sign => s.Has (T.mono.eval w)) _ _
    (T.mono.signUnder_has h) fun _ hs S mem =>
      Sign.has_meet.mpr ⟨bound_has (h S (List.mem_of_mem_take mem)) _, hs⟩

/-- Whether `A` shows all of `B`. Equal lists cost one pass. -/
def implies (D : Definitions) (A : List Test) : (rest B : List Test) → Bool
  | _, [] => true
  | [], T :: B => T.follows D A && implies D A [] B
  | S :: rest, T :: B =>
    if S.same T then implies D A rest B else T.follows D A && implies D A (S :: rest) B

theorem implies_assumed {A rest B} (i : implies D A rest B) (h : Assumed w A) (r : Assumed w rest) :
    Assumed w B := by
  fun_induction implies D A rest B <;> simp_all <;> grind [Test.follows_holds, Test.same_holds]

end Lark.Normal
