import Lark.Check.Normal.Form
/-! The float operations on forms: IEEE's rules for infinities and NaN, and the side conditions. -/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World}

/-- A computation of the outcome that describes the float `v`. -/
abbrev Gives (A : List Test) (v : (w : World) → Bool → Ext w.K) :=
  Build {o : Outcome // ∀ w, Assumed w A → o.Describes w fun strict => .float (v w strict)}

def Form.neg : Form → Form
  | finite x => finite x.neg
  | inf s => inf (!s)
  | nan => nan

@[simp] theorem Form.eval_neg (a : Form) : a.neg.eval w = (a.eval w).neg := by
  cases a <;> simp [neg, Ext.neg]

def add (A : List Test) : (a b : Form) → Gives A fun w _ => (a.eval w).add (b.eval w)
  | .finite x, .finite y => do
    let ⟨z, hz⟩ ← x.add y
    return ⟨.of (.finite z), by simp [Ext.add, hz]⟩
  | .finite _, .inf s | .inf s, .finite _ => return ⟨.of (.inf s), by simp [Ext.add]⟩
  | .inf s, .inf t => return ⟨.of (if s = t then .inf s else .nan), by split <;> simp [Ext.add, *]⟩
  | .nan, _ | .finite _, .nan | .inf _, .nan => return ⟨.of .nan, by simp [Ext.add]⟩

def scaleInf (A : List Test) (s : Bool) (x : Finite) : Gives A fun w _ => .scaleInf s (x.eval w) := do
  let ⟨t, ht⟩ ← x.product
  let D ← definitions
  if h : t.shows D A .positive then
    return ⟨.of (.inf s), fun w a => by have := Product.shows_has h a; simp_all [Ext.scaleInf]⟩
  if h : t.shows D A .negative then
    return ⟨.of (.inf !s), fun w a => by have := Product.shows_has h a; simp_all [Ext.scaleInf]; grind⟩
  if h : t.shows D A .null then
    return ⟨.of .nan, fun w a => by have := Product.shows_has h a; simp_all [Ext.scaleInf]; grind⟩
  t.suggest A .positive; t.suggest A .negative
  return ⟨.unknown, by simp⟩

def mul (A : List Test) : (a b : Form) → Gives A fun w _ => (a.eval w).mul (b.eval w)
  | .finite x, .finite y => do
    let ⟨z, hz⟩ ← x.mul y
    return ⟨.of (.finite z), by simp [Ext.mul, hz]⟩
  | .finite x, .inf s | .inf s, .finite x => scaleInf A s x
  | .inf s, .inf t => return ⟨.of (.inf (s != t)), by simp [Ext.mul]⟩
  | .nan, _ | .finite _, .nan | .inf _, .nan => return ⟨.of .nan, by simp [Ext.mul]⟩

/-- The condition that `t` has one of these signs, unless that is known. -/
def require (A : List Test) (t : Product) (mask : Sign) :
    Build {l : List Test // ∀ w, Assumed w A → (Assumed w l ↔ mask.Has (t.eval w))} := do
  let D ← definitions
  if h : t.shows D A mask then return ⟨[], fun w a => by simp [Product.shows_has h a]⟩
  t.suggest A mask
  return ⟨[.of D t mask], by simp⟩

def div (A : List Test) : (a b : Form) → Gives A fun w strict => .div strict (a.eval w) (b.eval w)
  | .finite x, .finite y => do
    let ⟨t, ht⟩ ← y.argument
    if null : t.shows (← definitions) A .null then
      let ⟨s, hs⟩ ← x.product
      let ⟨b, hb⟩ ← s.squeezed A
      if h : b ∨ s.shows (← definitions) A .null then
        return ⟨.of .nan, fun w a => by
          have top : x.eval w = 0 := hs w ▸ h.elim (hb · w a) fun h => Sign.has_null.mp (Product.shows_has h a)
          have bottom : y.eval w = 0 := ht w ▸ Sign.has_null.mp (Product.shows_has null a)
          simp [Ext.div, Ext.scaleInf, top, bottom, Std.lt_irrefl]⟩
    let ⟨z, hz⟩ ← x.mul (.of (t.pow (-1)))
    let ⟨conditions, hc⟩ ← require A t .nonzero
    return ⟨{ value := .float (.finite z), conditions }, fun w a => by
      have : y.eval w ≠ 0 ↔ 0 < y.eval w ∨ y.eval w < 0 := by grind
      simp +contextual only [Outcome.Describes, hc w a, Sign.has_nonzero, ht, this, Form.eval, Ext.div]
      simp [hz, ht, power_neg_one, Field.div_eq_mul_inv]⟩
  | .inf s, .finite y => do
    let ⟨t, ht⟩ ← y.product
    if h : t.shows (← definitions) A .nonzero then
      let ⟨o, ho⟩ ← scaleInf A s y
      return ⟨o, fun w a => by
        have : 0 < y.eval w ∨ y.eval w < 0 := by have := Product.shows_has h a; simp [ht] at this; grind
        simpa only [Form.eval, Ext.div, this, if_true] using ho w a⟩
    t.suggest A .nonzero
    return ⟨.unknown, by simp⟩
  | .finite _, .inf _ => return ⟨.product (.const 0), by simp [Ext.div]⟩
  | .nan, _ | .finite _, .nan | .inf _, .nan | .inf _, .inf _ => return ⟨.of .nan, by simp [Ext.div]⟩

/-- The maximum, or with `low` the minimum. -/
def extreme (A : List Test) (low : Bool) : (a b : Form) →
    Gives A fun w _ => if low then (a.eval w).min (b.eval w) else (a.eval w).max (b.eval w)
  | .finite x, .finite y => do
    let ⟨z, hz⟩ ← Finite.choice A low x y
    return ⟨.of (.finite z), fun w a => by
      cases low <;> simp [hz w a, Finite.pick, Ext.min, Ext.max, Ext.isNaN, Ext.lt] <;> split <;> rfl⟩
  | .inf s, .finite x | .finite x, .inf s =>
    return ⟨.of (if s = low then .inf s else .finite x), by
      cases s <;> cases low <;> simp [Ext.min, Ext.max, Ext.isNaN, Ext.lt]⟩
  | .inf s, .inf t =>
    return ⟨.of (.inf (if low then s || t else s && t)), by
      cases s <;> cases t <;> cases low <;> simp [Ext.min, Ext.max, Ext.isNaN, Ext.lt]⟩
  | .nan, _ | .finite _, .nan | .inf _, .nan => return ⟨.of .nan, by simp [Ext.min, Ext.max, Ext.isNaN]⟩

def Form.isNaN : Form → Bool
  | nan => true
  | _ => false

theorem Form.isNaN_eval (a : Form) : (a.eval w).isNaN = a.isNaN := by cases a <;> rfl

def fn2 (A : List Test) (f : Fn2) (a b : Form) : Gives A fun w strict => .fn2 strict f (a.eval w) (b.eval w) :=
  match f with
  | .add => add A a b
  | .sub => do
    let ⟨o, ho⟩ ← add A a b.neg
    return ⟨o, by simpa only [Form.eval_neg, Ext.fn2] using ho⟩
  | .mul => mul A a b
  | .div => div A a b
  | .max => extreme A false a b
  | .min => extreme A true a b
  | .maxNum => do
    if h : a.isNaN ∨ b.isNaN then
      return ⟨.of (if a.isNaN then b else a), by simp [-Form.eval, Ext.fn2, Form.isNaN_eval]; grind⟩
    else
      let ⟨o, ho⟩ ← extreme A false a b
      return ⟨o, by simp_all [-Form.eval, Ext.fn2, Form.isNaN_eval]⟩
  | .minNum => do
    if h : a.isNaN ∨ b.isNaN then
      return ⟨.of (if a.isNaN then b else a), by simp [-Form.eval, Ext.fn2, Form.isNaN_eval]; grind⟩
    else
      let ⟨o, ho⟩ ← extreme A true a b
      return ⟨o, by simp_all [-Form.eval, Ext.fn2, Form.isNaN_eval]⟩

def absolute (A : List Test) (x : Finite) : Gives A fun w _ => .fn1 .abs (.finite (x.eval w)) := do
  let ⟨t, ht⟩ ← x.argument
  let D ← definitions
  if h : t.shows D A .nonneg then
    return ⟨.product t, fun w a => by have := Product.shows_has h a; simp_all [Ext.fn1]; grind⟩
  if h : t.shows D A .nonpos then
    return ⟨.product t.neg, fun w a => by have := Product.shows_has h a; simp_all [Ext.fn1]; grind⟩
  t.suggest A .positive
  let ⟨r, hr⟩ ← t.abs
  return ⟨.product r, by simp [Ext.fn1, hr, ht, abs]⟩

def logarithm (A : List Test) (x : Finite) : Gives A fun w _ => .fn1 .log (.finite (x.eval w)) := do
  let ⟨t, ht⟩ ← x.argument
  let D ← definitions
  if h : t.shows D A .null then
    return ⟨.of (.inf true), fun w a => by have := Product.shows_has h a; simp_all [Ext.fn1]; grind⟩
  let exact := t.shows D A .nonzero
  let ⟨conditions, hc⟩ ← require A t .positive
  unless conditions.isEmpty do t.suggest A .negative
  let ⟨p, hp⟩ ← t.log
  return ⟨{ value := .float (.finite (.sum p p.length)), conditions, exact }, fun w a => by
    have := fun h : exact => Product.shows_has h a
    have := hp w
    simp only [Outcome.Describes, hc w a, Sign.has_positive, Sign.has_nonzero, ht] at *
    simp [Ext.fn1]; grind⟩

theorem root_lt {K : Type} [Reals K] {a b : K} (ha : 0 ≤ a) (hb : 0 ≤ b) : root a < root b ↔ a < b := by
  have e : (root b - root a) * (root b + root a) = b - a := by
    have := root_square a; have := root_square b; unfold abs at *; grind
  have := (mul_sign (root b - root a) (root b + root a)).1
  have := root_nonneg a; have := root_nonneg b
  rw [e] at *; clear e; grind

/-- Takes the root inside a maximum of two, so that `sqrt (max s 1e-24)` meets `max (sqrt s) 1e-12`. -/
def rootOf (t : Product) : Build {r : Product // ∀ w, r.eval w = root (t.eval w)} := do
  let D ← definitions
  match e : t.operands D with
  | [a, b] =>
    if h : a.sign.within .nonneg ∧ b.sign.within .nonneg then
      let ⟨x, hx⟩ ← a.root
      let ⟨y, hy⟩ ← b.root
      let ⟨r, hr⟩ ← maximum [x, y] nofun
      return ⟨r, fun w => by
        have : Poly.top w [a, b] = t.eval w :=
          eq_of_bounds fun z => by rw [Poly.top_le (by simp), ← e, Product.below_operands]
        simp only [hr, ← this, Poly.top_cons, Poly.top_one, hx, hy, larger,
          root_lt ((a.sign_has w).nonneg h.1) ((b.sign_has w).nonneg h.2)]
        by_cases c : a.eval w < b.eval w <;> simp [c]⟩
    else t.root
  | _ => t.root

def squareRoot (A : List Test) (x : Finite) : Gives A fun w _ => .fn1 .sqrt (.finite (x.eval w)) := do
  let ⟨t, ht⟩ ← x.argument
  let ⟨conditions, hc⟩ ← require A t .nonneg
  let ⟨r, hr⟩ ← rootOf t
  return ⟨{ value := .float (.finite (.of r)), conditions }, fun w a => by
    simp [Outcome.Describes, hc w a, Ext.fn1, hr, ht, root, abs]; grind⟩

/-- A function that is only known to be a function. -/
def uninterpreted (A : List Test) (f : Fn1) (x : Finite)
    (total : ∀ (w : World) (a : w.K), ∃ b, Ext.fn1 f (.finite a) = .finite b := by simp [Ext.fn1]) :
    Gives A fun w _ => .fn1 f (.finite (x.eval w)) := do
  let ⟨t, ht⟩ ← x.argument
  let ⟨r, hr⟩ ← atom (.float f) [t]
  return ⟨.product r, fun w _ => by
    obtain ⟨b, e⟩ := total w (x.eval w)
    simp [hr, Op.apply, ht, e]⟩

def fn1Finite (A : List Test) (f : Fn1) (x : Finite) : Gives A fun w _ => .fn1 f (.finite (x.eval w)) :=
  match f with
  | .neg => return ⟨.of (.finite x.neg), by simp [Ext.fn1, Ext.neg]⟩
  | .abs => absolute A x
  | .log => logarithm A x
  | .sqrt => squareRoot A x
  | .exp => do
    let ⟨p, hp⟩ ← x.poly
    let ⟨r, hr⟩ ← p.exp
    return ⟨.product r, by simp [Ext.fn1, hr, hp]⟩
  | .floor => do
    let ⟨y, hy⟩ ← x.round .down
    return ⟨.of (.finite y), by simp [Ext.fn1, hy, Rounding.apply]⟩
  | .rint => do
    let ⟨y, hy⟩ ← x.round .nearest
    return ⟨.of (.finite y), by simp [Ext.fn1, hy, Rounding.apply]⟩
  | .sin => uninterpreted A .sin x
  | .cos => uninterpreted A .cos x
  | .erf => uninterpreted A .erf x
  | .narrow format => uninterpreted A (.narrow format) x

def fn1Inf (s : Bool) : Fn1 → Form
  | .neg => .inf (!s)
  | .abs => .inf false
  | .exp => if s then .finite (.of (.const 0)) else .inf false
  | .log | .sqrt => if s then .nan else .inf false
  | .sin | .cos => .nan
  | .erf => .finite (.of (.const (if s then -1 else 1)))
  | .floor | .rint | .narrow _ => .inf s

def fn1 (A : List Test) (f : Fn1) : (a : Form) → Gives A fun w _ => .fn1 f (a.eval w)
  | .finite x => fn1Finite A f x
  | .inf s => return ⟨.of (fn1Inf s f), by cases f <;> cases s <;> simp [fn1Inf, Ext.fn1, Ext.neg]⟩
  | .nan => return ⟨.of .nan, by simp [Ext.fn1]⟩

def signsOf : Comparison → Sign
  | .lt => .negative
  | .le => .nonpos
  | .eq => .null

/-- What maxima, or the ranges beside a constant, tell of the sign of `d`, which is `x - y`. -/
def comparisonSign (A : List Test) (x y : Finite) (d : Product) (hd : ∀ w, d.eval w = x.eval w - y.eval w) :
    Finite.Signed A (d.eval ·) := do
  if x.ratio?.isSome || y.ratio?.isSome then
    let ⟨r, hr⟩ ← d.range
    return ⟨r.sign, fun w _ => (hr w).sign⟩
  if A.isEmpty then return ⟨.any, by simp⟩
  let ⟨s, hs⟩ ← x.order A y
  return ⟨s, by simpa only [hd] using hs⟩

def compare (A : List Test) (c : Comparison) (a b : Form) :
    Build {T : Test // ∀ w, Assumed w A → (T.Holds w ↔ Ext.compare c (a.eval w) (b.eval w))} :=
  match a, b with
  | .finite x, .finite y => do
    let ⟨d, hd⟩ ← x.difference y
    have e (w) : (signsOf c).Has (d.eval w) ↔ Ext.compare c (.finite (x.eval w)) (.finite (y.eval w)) := by
      cases c <;> simp [signsOf, hd, Ext.compare, Ext.le, Ext.lt, Ext.isNaN] <;> grind
    let ⟨s, hs⟩ ← comparisonSign A x y d hd
    if h : s.within (signsOf c) then return ⟨.const true, fun w a => by simpa [← e] using (hs w a).within h⟩
    if h : s.within (signsOf c).not then return ⟨.const false, fun w a => by simpa [e] using (hs w a).within h⟩
    return ⟨.of (← definitions) d (signsOf c), fun w _ => by simpa using e w⟩
  | .nan, _ | .finite _, .nan | .inf _, .nan =>
    return ⟨.const false, by cases c <;> simp [Ext.compare, Ext.le, Ext.lt, Ext.isNaN]⟩
  | .finite _, .inf s =>
    return ⟨.const (!s && c != .eq), by cases c <;> simp [Ext.compare, Ext.le, Ext.lt, Ext.isNaN]⟩
  | .inf s, .finite _ =>
    return ⟨.const (s && c != .eq), by cases c <;> simp [Ext.compare, Ext.le, Ext.lt, Ext.isNaN]⟩
  | .inf s, .inf t =>
    return ⟨.const (if s = t then c != .lt else s && c != .eq), by
      cases c <;> cases s <;> cases t <;> simp [Ext.compare, Ext.le, Ext.lt, Ext.isNaN]⟩

end Lark.Normal
