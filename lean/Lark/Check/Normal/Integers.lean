import Lark.Check.Normal.Logic
import Lark.Check.Normal.Form
/-!
Integers that depend on floats. Where the bounds rule out a wrap they share the floats' algebra, and
elsewhere an operation is an atom.
-/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World}

def Whole.const (width : Nat) (n : Int) : Whole := ⟨width, n, n, .of (.const n)⟩

@[simp] theorem Whole.const_is {width m n} : (const width m).Is w n ↔ n = m := by simp [const, Is]; omega
@[simp] theorem Whole.const_width {width m} : (const width m).width = width := rfl

def Value.word : Word → Value
  | .int width n => .int (.const width n)
  | _ => .unknown

theorem Value.word_is (v : Word) : (word v).Is w (.word v) := by cases v <;> simp [word]

def lowest (width : Nat) : Int := if width = 1 then 0 else -2 ^ (width - 1)
def highest (width : Nat) : Int := if width = 1 then 1 else 2 ^ (width - 1) - 1

theorem wrap_bounds {width : Nat} (h : width ≠ 0) (n : Int) :
    lowest width ≤ wrap width n ∧ wrap width n ≤ highest width ∧
      (lowest width ≤ n → n ≤ highest width → wrap width n = n) := by
  obtain ⟨k, rfl⟩ := Nat.exists_eq_succ_of_ne_zero h
  have pos : 0 < 2 ^ k := Nat.two_pow_pos k
  have big : 31 ≤ k → 2 ^ 31 ≤ 2 ^ k := Nat.pow_le_pow_right (by omega)
  have cast : (2 : Int) ^ k = (2 ^ k : Nat) := by simp
  simp only [lowest, highest, wrap, Nat.succ_sub_one, Nat.pow_succ, cast]
  generalize 2 ^ k = m at *
  have := @Int.le_bmod n (m * 2) (by omega)
  have := @Int.bmod_lt n (m * 2) (by omega)
  have := @Int.bmod_eq_of_le n (m * 2)
  (repeat' split) <;> omega

/-- The value of a wrapped integer, from an atom that stands for it. -/
def Value.wrapped (width : Nat) (t : Product) : Value :=
  if width = 0 then .unknown else .int ⟨width, lowest width, highest width, .of t⟩

theorem Value.wrapped_is {width n} {t : Product} (h : t.eval w = ofRat (wrap width n)) :
    (wrapped width t).Is w (.word (.wrapped width n)) := by
  unfold wrapped; split
  · trivial
  · have := wrap_bounds ‹_› n
    exact ⟨_, rfl, by simpa using h, this.1, this.2.1⟩

def Whole.fits (i : Whole) : Bool := i.width ≠ 0 && lowest i.width ≤ i.low && i.high ≤ highest i.width

theorem Whole.fits_is {i : Whole} {n} (f : i.fits) (h : i.Is w n) :
    (Value.int i).Is w (.word (.wrapped i.width n)) := by
  simp only [fits, Bool.and_eq_true, decide_eq_true_eq] at f
  exact ⟨n, by rw [Word.wrapped, (wrap_bounds f.1.1 n).2.2 (by grind [Is]) (by grind [Is])], h⟩

def Whole.magnitude (i : Whole) : Nat := max i.low.natAbs i.high.natAbs

/-- The bounds rule out a signed overflow. -/
def Whole.staysInRange (op : IntOp) (a b : Whole) : Bool :=
  1 < a.width && match op with
    | .add | .sub => (a.magnitude + b.magnitude : Nat) ≤ highest a.width
    | .mul => (a.magnitude * b.magnitude : Nat) ≤ highest a.width
    | _ => false

theorem Whole.staysInRange_wrap {op} {a b : Whole} {m n} (small : a.staysInRange op b) (hm : a.Is w m) (hn : b.Is w n) :
    wrap a.width (op.apply a.width m n) = op.apply a.width m n := by
  simp only [staysInRange, Bool.and_eq_true, decide_eq_true_eq] at small
  have ma : m.natAbs ≤ a.magnitude := by have := hm.2; unfold magnitude; omega
  have nb : n.natAbs ≤ b.magnitude := by have := hn.2; unfold magnitude; omega
  have product := Int.natAbs_mul m n ▸ Nat.mul_le_mul ma nb
  have : lowest a.width = -highest a.width - 1 := by unfold lowest highest; split <;> omega
  obtain ⟨wide, small⟩ := small
  refine (wrap_bounds (by omega) _).2.2 ?_ ?_ <;> split at small <;>
    simp only [IntOp.apply, decide_eq_true_eq, Bool.false_eq_true] at small ⊢ <;> omega

/-- Reading the bits with or without a sign gives the integer itself. -/
def Whole.plain (i : Whole) (signed : Bool) : Bool := if signed then i.width ≠ 1 else 0 ≤ i.low

theorem Whole.plain_interpret {i : Whole} {s n} (p : i.plain s) (h : i.Is w n) : interpret s i.width n = n := by
  grind [plain, interpret, Is]

def Whole.product (i : Whole) : Build {t : Product // ∀ w n, i.Is w n → t.eval w = ofRat n} := do
  let ⟨t, ht⟩ ← i.value.argument
  return ⟨t, fun w _ h => (ht w).trans h.1⟩

def Whole.test (i : Whole) : Build {T : Test // ∀ w n, i.Is w n → (T.Holds w ↔ n ≠ 0)} := do
  if h : 0 < i.low ∨ i.high < 0 then return ⟨.const true, fun w n is => by simp; grind [Is]⟩
  let ⟨t, ht⟩ ← i.product
  let ⟨T, hT⟩ := t.nonzero (← definitions)
  return ⟨T, fun w n h => by simp [hT, ht w n h, ofRat_sign]⟩

def boolean (A : List Test) (T : Test) :
    Build {v : Value // ∀ w, Assumed w A → ∀ b : Bool, (T.Holds w ↔ b) → v.Is w (.word (.bool b))} := do
  if let some ⟨c, hc⟩ ← T.decide A then
    return ⟨.word (.bool c), fun w a b h => by
      rw [show b = c by have := hc w a; grind]; exact Value.word_is _⟩
  let ⟨t, ht⟩ ← T.indicator
  return ⟨.int ⟨1, 0, 1, .of t⟩, fun w _ b h =>
    ⟨_, rfl, by cases b <;> simp [Whole.Is, ht, Test.flag, h]⟩⟩

/-- A computation of the value of `op` on `a` and `b`, if a rule applies. -/
abbrev Rule (A : List Test) (op : IntOp) (a b : Whole) :=
  Build (Option {v : Value // ∀ w, Assumed w A → ∀ m n, a.Is w m → b.Is w n →
    v.Is w (.word (.wrapped (op.resultWidth a.width) (op.apply a.width m n)))})

def unwrapped {A op} {a b : Whole} (r : Whole) (width : r.width = op.resultWidth a.width)
    (is : ∀ w, Assumed w A → ∀ m n, a.Is w m → b.Is w n → r.Is w (op.apply a.width m n)) : Rule A op a b :=
  return if h : r.low = r.high then
      some ⟨.word (.wrapped (op.resultWidth a.width) r.low), fun w A m n hm hn => by
        rw [show op.apply a.width m n = r.low by have := (is w A m n hm hn).2; omega]; exact Value.word_is _⟩
    else if h : r.fits then some ⟨.int r, fun w A m n hm hn => width ▸ r.fits_is h (is w A m n hm hn)⟩
    else none

def tested {A op} {a b : Whole} (T : Test) (width : op.resultWidth a.width = 1)
    (is : ∀ w m n, a.Is w m → b.Is w n →
      op.apply a.width m n = 1 ∧ T.Holds w ∨ op.apply a.width m n = 0 ∧ ¬T.Holds w) : Rule A op a b := do
  let ⟨v, hv⟩ ← boolean A T
  return some ⟨v, fun w A m n hm hn => by
    rcases is w m n hm hn with h | h <;> rw [width, h.1]
    · exact hv w A true (by simp [h.2])
    · exact hv w A false (by simp [h.2])⟩

def intExtreme (A : List Test) (low s : Bool) (a b : Whole) (same : b.width = a.width) :
    Rule A (if low then .min s else .max s) a b := do
  if p : a.plain s ∧ b.plain s then
    let ⟨z, hz⟩ ← Finite.choice A low a.value b.value
    let pick : Int → Int → Int := if low then min else max
    unwrapped ⟨a.width, pick a.low b.low, pick a.high b.high, z⟩ (by cases low <;> rfl) fun w A m n hm hn => by
      have := a.plain_interpret p.1 hm
      have := same ▸ b.plain_interpret p.2 hn
      cases low <;> simp_all [Whole.Is, IntOp.apply, Finite.pick, pick, Rat.intCast_lt_intCast] <;> grind
  else return none

def intLogic (A : List Test) (op : IntOp) (a b : Whole) : Rule A op a b := do
  if h : a.width = 1 ∧ 0 ≤ a.low ∧ a.high ≤ 1 ∧ 0 ≤ b.low ∧ b.high ≤ 1 then
    let ⟨S, hS⟩ ← a.test
    let ⟨T, hT⟩ ← b.test
    have bits {w m n} (hm : a.Is w m) (hn : b.Is w n) : (m = 0 ∨ m = 1) ∧ (n = 0 ∨ n = 1) := by grind [Whole.Is]
    match e : op with
    | .and =>
      let ⟨U, hU⟩ ← S.and T
      tested U (e ▸ h.1) fun w m n hm hn => by
        rw [hU, hS w m hm, hT w n hn, h.1, e]; rcases bits hm hn with ⟨rfl | rfl, rfl | rfl⟩ <;> decide
    | .or =>
      let ⟨U, hU⟩ ← S.or T
      tested U (e ▸ h.1) fun w m n hm hn => by
        rw [hU, hS w m hm, hT w n hn, h.1, e]; rcases bits hm hn with ⟨rfl | rfl, rfl | rfl⟩ <;> decide
    | .xor =>
      let ⟨U, hU⟩ ← S.xor T
      tested U (e ▸ h.1) fun w m n hm hn => by
        rw [hU, hS w m hm, hT w n hn, h.1, e]; rcases bits hm hn with ⟨rfl | rfl, rfl | rfl⟩ <;> decide
    | _ => return none
  else return none

/-- The test that `a - b` has one of these signs. -/
def intTest (a b : Whole) (mask : Sign) : Build {T : Test // ∀ w m n, a.Is w m → b.Is w n →
    (T.Holds w ↔ (m < n → mask.neg) ∧ (m = n → mask.zero) ∧ (n < m → mask.pos))} := do
  let possible : Sign := ⟨a.low < b.high, a.low ≤ b.high ∧ b.low ≤ a.high, b.low < a.high⟩
  if h : possible.within mask then
    return ⟨.const true, fun w m n hm hn => by simp [possible, Sign.within] at *; grind [Whole.Is]⟩
  if h : possible.within mask.not then
    return ⟨.const false, fun w m n hm hn => by simp [possible, Sign.within, Sign.not] at *; grind [Whole.Is]⟩
  let ⟨d, hd⟩ ← a.value.difference b.value
  let D ← definitions
  have sign {w m n} (hm : a.Is w m) (hn : b.Is w n) :
      (d.eval w < 0 ↔ m < n) ∧ (d.eval w = 0 ↔ m = n) ∧ (0 < d.eval w ↔ n < m) := by
    have h₁ := @ofRat_lt w.K _ m n
    have h₂ := @ofRat_lt w.K _ n m
    rw [Rat.intCast_lt_intCast] at h₁ h₂
    rw [hd, hm.1, hn.1]; generalize (ofRat m : w.K) = x, (ofRat n : w.K) = y at *; grind
  if h : mask = .null then
    let ⟨T, hT⟩ := d.nonzero D
    return ⟨T.not, fun w m n hm hn => by simp [hT, sign hm hn, h, Sign.null]; omega⟩
  return ⟨.of D d mask, fun w m n hm hn => by simp only [Test.holds_of, Sign.Has, sign hm hn]⟩

def intRule (A : List Test) (op : IntOp) (a b : Whole) (same : b.width = a.width) : Rule A op a b :=
  match op with
  | .add => do
    let ⟨z, hz⟩ ← a.value.add b.value
    unwrapped ⟨a.width, a.low + b.low, a.high + b.high, z⟩ rfl fun w _ m n hm hn => by
      simp_all [Whole.Is, IntOp.apply]; omega
  | .sub => do
    let ⟨z, hz⟩ ← a.value.add b.value.neg
    unwrapped ⟨a.width, a.low - b.high, a.high - b.low, z⟩ rfl fun w _ m n hm hn => by
      simp_all [Whole.Is, IntOp.apply, Rat.sub_eq_add_neg]; omega
  | .mul => do
    let ⟨z, hz⟩ ← a.value.mul b.value
    let bound := max a.low.natAbs a.high.natAbs * max b.low.natAbs b.high.natAbs
    unwrapped ⟨a.width, if 0 ≤ a.low ∧ 0 ≤ b.low then 0 else -bound, bound, z⟩ rfl fun w _ m n hm hn => by
      have : (m * n).natAbs ≤ bound :=
        Int.natAbs_mul .. ▸ Nat.mul_le_mul (by have := hm.2; omega) (by have := hn.2; omega)
      have := @Int.mul_nonneg m n
      refine ⟨by simp [hz, hm.1, hn.1, IntOp.apply], ?_⟩
      have := hm.2; have := hn.2
      simp only [IntOp.apply]; generalize m * n = k at *; split <;> omega
  | .max s => intExtreme A false s a b same
  | .min s => intExtreme A true s a b same
  | .eq => do
    let ⟨T, hT⟩ ← intTest a b .null
    tested T rfl fun w m n hm hn => by simp [hT w m n hm hn, IntOp.apply, Sign.null]; omega
  | .lt s => do
    if p : a.plain s ∧ b.plain s then
      let ⟨T, hT⟩ ← intTest a b .negative
      tested T rfl fun w m n hm hn => by
        simp [hT w m n hm hn, IntOp.apply, Sign.negative, a.plain_interpret p.1 hm,
          same ▸ b.plain_interpret p.2 hn]
        omega
    else return none
  | op => intLogic A op a b

def intBinary (A : List Test) (op : IntOp) (a b : Whole) (same : b.width = a.width) :
    Build {v : Value // ∀ w, Assumed w A → ∀ m n, a.Is w m → b.Is w n →
      v.Is w (.word (.wrapped (op.resultWidth a.width) (op.apply a.width m n)))} := do
  if h : a.low = a.high ∧ b.low = b.high then
    return ⟨.word (.wrapped (op.resultWidth a.width) (op.apply a.width a.low b.low)), fun w _ m n hm hn => by
      rw [show m = a.low by grind [Whole.Is], show n = b.low by grind [Whole.Is]]; exact Value.word_is _⟩
  if let some v ← intRule A op a b same then return v
  let ⟨s, hs⟩ ← a.product
  let ⟨t, ht⟩ ← b.product
  let ⟨r, hr⟩ ← atom (.int op a.width) [s, t]
  return ⟨.wrapped _ r, fun w _ m n hm hn => Value.wrapped_is <| by
    simp [hr, Op.apply, hs w m hm, ht w n hn, Rat.floor_intCast]⟩

def resize (s : Bool) (width : Nat) (a : Whole) :
    Build {v : Value // ∀ w n, a.Is w n → v.Is w (.word (.wrapped width (interpret s a.width n)))} := do
  if h : a.low = a.high then
    return ⟨.word (.wrapped width (interpret s a.width a.low)), fun w n is => by
      rw [show n = a.low by grind [Whole.Is]]; exact Value.word_is _⟩
  if h : a.plain s ∧ Whole.fits { a with width } then
    return ⟨.int { a with width }, fun w n is => by rw [a.plain_interpret h.1 is]; exact Whole.fits_is h.2 is⟩
  let ⟨t, ht⟩ ← a.product
  let ⟨r, hr⟩ ← atom (.resize s a.width width) [t]
  return ⟨.wrapped _ r, fun w n is => Value.wrapped_is (by simp [hr, Op.apply, ht w n is, Rat.floor_intCast])⟩

def Whole.toFloat (s : Bool) (a : Whole) :
    Build {x : Finite // ∀ w n, a.Is w n → x.eval w = ofRat (interpret s a.width n)} := do
  if h : a.low = a.high then
    return ⟨.of (.const (interpret s a.width a.low)), fun w n is => by simp [show n = a.low by grind [Is]]⟩
  if h : a.plain s then return ⟨a.value, fun w n is => by rw [a.plain_interpret h is, is.1]⟩
  let ⟨t, ht⟩ ← a.product
  let ⟨r, hr⟩ ← atom (.interpret s a.width) [t]
  return ⟨.of r, fun w n is => by simp [hr, Op.apply, ht w n is, Rat.floor_intCast]⟩

def toInt (low high : Int) (width : Nat) :
    (a : Form) → Build {v : Value // ∀ w, v.Is w (.word (.wrapped width (Ext.toInt low high (a.eval w))))}
  | .inf s => return ⟨.word (.wrapped width (if s then low else high)), fun _ => Value.word_is _⟩
  | .nan => return ⟨.word (.wrapped width 0), fun _ => Value.word_is _⟩
  | .finite x => do
    let ⟨t, ht⟩ ← x.argument
    -- The second reading would write the saturation with absolute values, so there it stays one atom.
    if !(← get).second || t.mono.isEmpty then
      let ⟨(y, least, most), hy⟩ ← x.saturate low high
      let ⟨v, hv⟩ ← resize true width ⟨32, least, most, y⟩
      return ⟨v, fun w => hv w _ (hy w)⟩
    let ⟨r, hr⟩ ← atom (.toInt low high width) [t]
    return ⟨.wrapped width r, fun w => Value.wrapped_is (by simp [hr, Op.apply, ht])⟩

end Lark.Normal
