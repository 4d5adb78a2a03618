import Lark.Check.Normal.Argmax
import Lark.Check.Normal.Bounds
/-!
Finite values while a term is walked. A sum or a maximum only collects its operands, so a chain of
thousands costs one sort, when something else first uses it.
-/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World} {D : Definitions} {A : List Test}

inductive Finite
  | sum (p : Poly) (size : Nat)
  /-- A maximum, or with `negated` its negative, which is how a minimum is kept. -/
  | extreme (negated : Bool) (l : Poly) (size : Nat) (nonempty : l ≠ [])

def negateIf {K : Type} [Reals K] (negated : Bool) (a : K) : K := if negated then -a else a

/-- Whether the assumptions show that `t` has one of these signs. -/
def Product.shows (D : Definitions) (A : List Test) (t : Product) (mask : Sign) : Bool :=
  t.sign.within mask || !A.isEmpty && (Test.of D t mask).follows D A

theorem Product.shows_has {t : Product} {mask} (s : t.shows D A mask) (h : Assumed w A) :
    mask.Has (t.eval w) := by
  simp only [shows, Bool.or_eq_true, Bool.and_eq_true] at s
  exact s.elim (t.sign_has w).within fun s => (Test.holds_of ..).mp (Test.follows_holds s.2 h)

/-- Whether it asks if a maximum is zero, as the guard of a quantiser's scale does. -/
def guardsScale (mono : Mono) : Bool := mono.any (·.atom.op = .max) && mono.all (·.power = 0)

/-- Decides a test, or notes it as a candidate for a case split. -/
def Test.decide (A : List Test) (T : Test) :
    Build (Option {b : Bool // ∀ w, Assumed w A → (T.Holds w ↔ b)}) := do
  let D ← definitions
  if h : T.follows D A then return some ⟨true, fun w a => by simp [follows_holds h a]⟩
  if h : T.not.follows D A then return some ⟨false, fun w a => by simpa using follows_holds h a⟩
  -- Such a guard goes before the comparisons inside the maximum, which the walk meets first.
  modify fun table => { table with
    pending := (table.pending.filter fun earlier => guardsScale earlier.1 || !guardsScale T.mono).or (T.mono, T.mask) }
  return none

/-- Notes a candidate for a case split. -/
def Product.suggest (A : List Test) (t : Product) (mask : Sign) : Build Unit := do
  unless A.isEmpty do discard ((Test.of (← definitions) t mask).decide A)

namespace Finite

noncomputable def eval (w : World) : Finite → w.K
  | sum p _ => p.eval w
  | extreme negated l _ _ => negateIf negated (l.top w)

@[inline] def of (t : Product) : Finite := if t.coef = 0 then sum [] 0 else sum [t] 1

@[simp] theorem eval_of (t : Product) : (of t).eval w = t.eval w := by
  unfold of; split <;> simp [eval, Product.eval, *]

@[simp] theorem eval_sum (p n) : (sum p n).eval w = p.eval w := rfl

def size : Finite → Nat
  | sum _ n | extreme _ _ n _ => n

def neg : Finite → Finite
  | sum p n => sum p.neg n
  | extreme negated l n h => extreme (!negated) l n h

@[simp] theorem eval_neg (x : Finite) : x.neg.eval w = -x.eval w := by
  cases x <;> simp [neg, eval, negateIf]; grind

def highest (l : Poly) (h : l ≠ []) : Build {t : Product // ∀ w, t.eval w = l.top w} := do
  let ⟨p, hp⟩ ← dropSentinel l
  if e : p = [] then maximum l h
  else
    let ⟨t, ht⟩ ← maximum p e
    return ⟨t, fun w => (ht w).trans (Poly.top_congr h (hp w))⟩

/-- `max a b` as `(a + b + |a - b|) / 2`, which relates it to `min a b` and to comparisons. -/
def byDistance? : (l : Poly) → Build (Option {t : Product // ∀ w, t.eval w = l.top w})
  | [a, b] => do
    let ⟨d, hd⟩ ← name [a, b.neg]
    let ⟨e, he⟩ ← d.abs
    let ⟨t, ht⟩ ← name [a, b, e]
    return some ⟨(Product.const (1 / 2)).mul t, fun w => by
      have := @half w.K _
      simp [ht, he, hd, Poly.top_cons, larger, abs]; grind⟩
  | _ => return none

def top (negated : Bool) (l : Poly) (h : l ≠ []) :
    Build {t : Product // ∀ w, t.eval w = negateIf negated (l.top w)} := do
  let ⟨p, h, hp⟩ ← tighten l h
  if let some ⟨t, ht⟩ ← if (← get).second then byDistance? p else if negated then pure none else clampPair? p then
    return ⟨if negated then t.neg else t, fun w => by cases negated <;> simp [negateIf, ht, hp]⟩
  let ⟨t, ht⟩ ← highest p h
  return ⟨if negated then t.neg else t, fun w => by cases negated <;> simp [negateIf, ht, hp]⟩

def product : (x : Finite) → Build {t : Product // ∀ w, t.eval w = x.eval w}
  | sum p _ => name p
  | extreme negated l _ h => top negated l h

/-- The value as the argument of a function. -/
def argument (x : Finite) : Build {t : Product // ∀ w, t.eval w = x.eval w} := do
  let ⟨t, ht⟩ ← x.product
  let ⟨s, hs⟩ ← Normal.argument t
  return ⟨s, by simp [hs, ht]⟩

def poly : (x : Finite) → Build {p : Poly // ∀ w, p.eval w = x.eval w}
  | sum p _ => return ⟨p, fun _ => rfl⟩
  | extreme negated l _ h => do
    let ⟨t, ht⟩ ← top negated l h
    return ⟨[t], by simp [ht, eval]⟩

def add (x y : Finite) : Build {z : Finite // ∀ w, z.eval w = x.eval w + y.eval w} := do
  let ⟨p, hp⟩ ← x.poly
  let ⟨q, hq⟩ ← y.poly
  let terms (x : Finite) := if x matches sum .. then x.size else 1
  return ⟨sum (if terms x < terms y then p ++ q else q ++ p) (terms x + terms y), fun w => by
    split <;> simp [hp, hq]; grind⟩

def mul (x y : Finite) : Build {z : Finite // ∀ w, z.eval w = x.eval w * y.eval w} := do
  let ⟨s, hs⟩ ← x.product
  let ⟨t, ht⟩ ← y.product
  return ⟨of ((s.mul t).reduce (← definitions) []), by simp [hs, ht]⟩

def difference (x y : Finite) : Build {t : Product // ∀ w, t.eval w = x.eval w - y.eval w} := do
  let ⟨z, hz⟩ ← x.add y.neg
  let ⟨t, ht⟩ ← z.argument
  return ⟨t, fun w => by simp [ht, hz]; grind⟩

abbrev Signed (A : List Test) (v : (w : World) → w.K) := Build {s : Sign // ∀ w, Assumed w A → s.Has (v w)}

/-- The sign of a maximum minus `t`. It gives up at the first operand that may be on either side. -/
def excess (A : List Test) (t : Product) : (l : Poly) → Signed A fun w => l.top w - t.eval w
  | [] => return ⟨.any, by simp⟩
  | u :: l => do
    let ⟨d, hd⟩ ← (of u).difference (of t)
    let D ← definitions
    let s := d.signUnder D A
    have has (w) (a : Assumed w A) : s.Has (u.eval w - t.eval w) := by simpa [hd] using d.signUnder_has D a
    if e : l = [] then return ⟨s, by simpa [e] using has⟩
    else if s.neg && s.pos then return ⟨.any, by simp⟩
    else
      let ⟨r, hr⟩ ← excess A t l
      return ⟨s.max r, fun w a => (congrArg _ <| by
        dsimp only
        rw [← List.singleton_append, Poly.top_append (by simp) e, Poly.top_one]; unfold larger; grind).mp
          ((has w a).max (hr w a))⟩

/-- The sign of `x - y`, where one is a maximum or a minimum whose operands the assumptions compare with the other. -/
def order (A : List Test) (x y : Finite) : Signed A fun w => x.eval w - y.eval w := do
  let opened (s t : Product) : Signed A fun w => s.eval w - t.eval w := do
    let D ← definitions
    let l := s.operands D
    if h : 1 < l.length then
      let ⟨r, hr⟩ ← excess A t l
      return ⟨r, fun w a => by
        have : l.top w = s.eval w :=
          eq_of_bounds fun z => by rw [Poly.top_le (List.ne_nil_of_length_pos (by omega)), Product.below_operands]
        simpa only [this] using hr w a⟩
    return ⟨.any, by simp⟩
  let ⟨s, hs⟩ ← x.product
  let ⟨t, ht⟩ ← y.product
  let ⟨a, ha⟩ ← opened s t
  let ⟨b, hb⟩ ← opened t.neg s.neg
  let ⟨c, hc⟩ ← opened t s
  let ⟨d, hd⟩ ← opened s.neg t.neg
  return ⟨(a.meet b).meet (c.meet d).flip, fun w k => by
    simp only [Sign.has_meet, Sign.has_flip, ← hs, ← ht]
    exact ⟨⟨ha w k, (congrArg _ (by simp; grind)).mp (hb w k)⟩, (congrArg _ (by grind)).mp (hc w k),
      (congrArg _ (by simp; grind)).mp (hd w k)⟩⟩

/-- The operands that `x` brings to a maximum, or with `negated` to a minimum. -/
def operands (negated : Bool) (x : Finite) :
    Build {l : Poly × Nat // l.1 ≠ [] ∧ ∀ w, l.1.top w = negateIf negated (x.eval w)} := do
  match e : x with
  | extreme n l size h =>
    if same : n = negated then
      return ⟨(l, size), h, fun w => by simp [eval, negateIf]; grind⟩
    else single (e ▸ x.argument)
  | sum .. => single (e ▸ x.argument)
where
  @[inline] single {x : Finite} (get : Build {t : Product // ∀ w, t.eval w = x.eval w}) :
      Build {l : Poly × Nat // l.1 ≠ [] ∧ ∀ w, l.1.top w = negateIf negated (x.eval w)} := do
    let ⟨t, ht⟩ ← get
    return ⟨([if negated then t.neg else t], 1), nofun, fun w => by cases negated <;> simp [negateIf, ht]⟩

/-- The maximum, or with `low` the minimum. -/
def pick {K : Type} [Reals K] (low : Bool) (a b : K) : K :=
  if low then (if b < a then b else a) else (if a < b then b else a)

def choice (A : List Test) (low : Bool) (x y : Finite) :
    Build {z : Finite // ∀ w, Assumed w A → z.eval w = pick low (x.eval w) (y.eval w)} := do
  if !A.isEmpty && x.size + y.size ≤ 64 then
    let ⟨d, hd⟩ ← x.difference y
    let ⟨s, hs⟩ ← order A x y
    let D ← definitions
    if h : s.within .nonneg ∨ d.shows D A .nonneg then
      return ⟨if low then y else x, fun w a => by
        have := Sign.has_nonneg.mp (h.elim (hs w a).within fun h => by simpa only [hd] using Product.shows_has h a)
        cases low <;> simp [pick] <;> grind⟩
    if h : s.within .nonpos ∨ d.shows D A .nonpos then
      return ⟨if low then x else y, fun w a => by
        have := Sign.has_nonpos.mp (h.elim (hs w a).within fun h => by simpa only [hd] using Product.shows_has h a)
        cases low <;> simp [pick] <;> grind⟩
    if x.size + y.size ≤ 16 then d.suggest A .positive
  let ⟨(l, m), el, hl⟩ ← x.operands low
  let ⟨(r, n), er, hr⟩ ← y.operands low
  return ⟨extreme low (if m < n then l ++ r else r ++ l) (m + n) (by split <;> simp_all), fun w _ => by
    simp only [eval] at hl hr ⊢
    split <;> rw [Poly.top_append ‹_› ‹_›, hl, hr] <;> cases low <;> simp [negateIf, pick, larger] <;> grind⟩

/-- The value, if it is a rational constant. -/
def ratio? : (x : Finite) → Option {q : Rat // ∀ w, x.eval w = ofRat q}
  | sum [] _ => some ⟨0, by simp⟩
  | sum [⟨q, []⟩] _ => some ⟨q, by simp⟩
  | _ => none

end Finite
end Lark.Normal
