import Lark.Check.Normal.Finite
/-! Booleans as tests and as factors of 0 or 1, and `select` between finite values. -/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World} {D : Definitions}

open Classical in
noncomputable def Test.flag (w : World) (T : Test) : w.K := if T.Holds w then 1 else 0

@[simp] theorem Test.flag_not (T : Test) : T.not.flag w = 1 - T.flag w := by
  by_cases h : T.Holds w <;> simp [flag, h] <;> grind

def testAtom (T : Test) : Build {t : Product // ∀ w, t.eval w = T.flag w} := do
  let ⟨t, ht⟩ ← atom (.test T.mask) [⟨1, T.mono⟩] .nonneg fun w => by simp [Op.apply]; grind
  return ⟨t, fun w => by by_cases h : T.mask.Has (T.mono.eval w) <;> simp [ht, Op.apply, Test.flag, Test.Holds, h]⟩

/-- Of a test and its negation only one is an atom, and the other is 1 minus that. -/
def Test.indicator (T : Test) : Build {t : Product // ∀ w, t.eval w = T.flag w} := do
  if !T.mask.zero then return ← testAtom T
  let ⟨t, ht⟩ ← testAtom T.not
  have e (w) : Op.sum.apply w (Poly.values w [.const 1, t.neg]) = T.flag w := by
    simp [Op.apply, total, ht]; grind
  let ⟨r, hr⟩ ← atom .sum [.const 1, t.neg] .nonneg fun w => by rw [e]; simp [flag]; grind
  return ⟨r, fun w => (hr w).trans (e w)⟩

def Atom.test? (D : Definitions) (a : Atom) : Option {T : Test // ∀ w, a.eval w = T.flag w} :=
  match a.op with
  | .test mask => (argOf D (.test mask) a).attach.map fun ⟨t, h⟩ =>
    ⟨.plain t mask, fun w => by
      by_cases c : mask.Has (t.eval w) <;> simp [argOf_eval h w, Op.apply, Test.flag, Test.holds_plain, c]⟩
  | _ => none

def Atom.flag? (D : Definitions) (a : Atom) : Option {T : Test // ∀ w, a.eval w = T.flag w} :=
  match h : argsOf D .sum a with
  | some [⟨c, []⟩, ⟨d, [⟨b, 1⟩]⟩] =>
    if e : c = 1 ∧ d = -1 then
      (b.test? D).map fun ⟨T, hT⟩ => ⟨T.not, fun w => by simp [argsOf_sum h w, e, hT]; grind⟩
    else none
  | _ => a.test? D

/-- The test that the product is not zero. -/
def Product.nonzero (D : Definitions) (t : Product) : {T : Test // ∀ w, T.Holds w ↔ t.eval w ≠ 0} :=
  let general : {T : Test // ∀ w, T.Holds w ↔ t.eval w ≠ 0} := ⟨.of D t .nonzero, by simp⟩
  match e : t.mono with
  | [f] => match f.atom.flag? D with
    | some ⟨T, h⟩ =>
      if zero : t.coef = 0 then general
      else ⟨T, fun w => by simp [eval, e, mul_eq_zero, power_eq_zero, ofRat_sign, zero, h, Test.flag]; grind⟩
    | none => general
  | _ => general

/-- A product that is nonzero where the test holds. -/
def Test.witness (T : Test) : Build {t : Product // ∀ w, t.eval w ≠ 0 ↔ T.Holds w} := do
  let D ← definitions
  if h : T.follows D [] then return ⟨.const 1, fun w => by simp [follows_holds h assumed_nil]; grind⟩
  if h : T.not.follows D [] then
    return ⟨.const 0, fun w => by simpa using follows_holds (w := w) h assumed_nil⟩
  if h : T.mask = .nonzero then return ⟨⟨1, T.mono⟩, by simp [Holds, h]⟩
  let ⟨t, ht⟩ ← T.indicator
  return ⟨t, fun w => by simp [ht, flag]; grind⟩

def Test.and (S T : Test) : Build {U : Test // ∀ w, U.Holds w ↔ S.Holds w ∧ T.Holds w} := do
  if h : S.mono.same T.mono then
    return ⟨.plain ⟨1, S.mono⟩ (S.mask.meet T.mask), fun w => by
      rw [holds_plain]; simp [Holds, Mono.same_eval h]⟩
  let ⟨s, hs⟩ ← S.witness
  let ⟨t, ht⟩ ← T.witness
  let ⟨U, hU⟩ := (s.mul t).nonzero (← definitions)
  return ⟨U, fun w => by rw [hU, ← hs, ← ht]; simp [mul_eq_zero]⟩

def Test.or (S T : Test) : Build {U : Test // ∀ w, U.Holds w ↔ S.Holds w ∨ T.Holds w} := do
  let ⟨U, hU⟩ ← S.not.and T.not
  return ⟨U.not, fun w => by simp [hU]; grind⟩

def Test.xor (S T : Test) : Build {U : Test // ∀ w, U.Holds w ↔ ¬(S.Holds w ↔ T.Holds w)} := do
  let ⟨L, hL⟩ ← S.and T.not
  let ⟨R, hR⟩ ← S.not.and T
  let ⟨U, hU⟩ ← L.or R
  return ⟨U, fun w => by simp [hU, hL, hR]; grind⟩

open Classical in
/-- The flag of `0 < u` as `(|u| / u + u / u) / 2`, and so on for the other masks. -/
def Test.byDistance (T : Test) : Build {t : Product // ∀ w, t.eval w = T.flag w} := do
  let ⟨a, ha⟩ ← Product.abs ⟨1, T.mono⟩
  let bit (b : Bool) : Rat := if b then 1 else 0
  let ⟨t, ht⟩ ← name [.const (bit T.mask.zero),
    ⟨(bit T.mask.pos + bit T.mask.neg) * (1 / 2) + -bit T.mask.zero, T.mono.pow 0⟩,
    a.mul ⟨(bit T.mask.pos + -bit T.mask.neg) * (1 / 2), T.mono.pow (-1)⟩]
  return ⟨t, fun w => by
    have := @half w.K _
    have e (b) : (ofRat (bit b) : w.K) = if b then 1 else 0 := by cases b <;> simp [bit]
    have flag : T.flag w = if T.mono.eval w < 0 then ofRat (bit T.mask.neg)
        else if T.mono.eval w = 0 then ofRat (bit T.mask.zero) else ofRat (bit T.mask.pos) := by
      simp only [e, flag]; grind [Holds, Sign.Has]
    by_cases z : T.mono.eval w = 0 <;> simp [ht, ha, flag, z, power_neg_one, power_zero, abs] <;> grind⟩

open Classical in
/-- Between constants one atom does, which is the form that `Lark.Check.Normal.Argmax` reads. -/
def Test.mix (T : Test) (s t : Product) :
    Build {p : Poly // ∀ w, p.eval w = if T.Holds w then s.eval w else t.eval w} := do
  if h : s.mono = [] ∧ t.mono = [] then
    let ⟨i, hi⟩ ← testAtom (if T.mask.zero then T.not else T)
    let on := if T.mask.zero then t.coef else s.coef
    let off := if T.mask.zero then s.coef else t.coef
    return ⟨Poly.normal [.const off, (Product.const (on + -off)).mul i], fun w => by
      simp only [Product.eval.eq_1 w s, Product.eval.eq_1 w t, h]
      by_cases c : T.Holds w <;> by_cases z : T.mask.zero <;> simp [on, off, hi, flag, c, z] <;> grind⟩
  -- A test that only switches an arm on or off stays an atom, unless the arm is made of what it tests.
  let tested (r : Product) := r.mono.any fun f => T.mono.any (·.atom.id = f.atom.id)
  let indicator := if (← get).second && T.mask.neg != T.mask.pos && (tested s || tested t) then byDistance else indicator
  let ⟨i, hi⟩ ← indicator T
  let ⟨j, hj⟩ ← indicator T.not
  let D ← definitions
  return ⟨Poly.normal [(i.mul s).reduce D [], (j.mul t).reduce D []], fun w => by
    by_cases h : T.Holds w <;> simp [hi, hj, flag, h]⟩

open Classical in
/-- `x` where the test holds and `y` elsewhere. -/
def Test.select (A : List Test) (T : Test) (x y : Finite) :
    Build {z : Finite // ∀ w, Assumed w A → z.eval w = if T.Holds w then x.eval w else y.eval w} := do
  let ⟨s, hs⟩ ← x.product
  let ⟨t, ht⟩ ← y.product
  let ⟨d, hd⟩ ← (Finite.of s).difference (.of t)
  let D ← definitions
  let yes := d.signUnder D [T]
  let no := d.signUnder D [T.not]
  have hyes (w) (h : T.Holds w) : yes.Has (x.eval w - y.eval w) := by
    simpa [hd, hs, ht] using d.signUnder_has D (w := w) (A := [T]) (by simpa)
  have hno (w) (h : ¬T.Holds w) : no.Has (x.eval w - y.eval w) := by
    simpa [hd, hs, ht] using d.signUnder_has D (w := w) (A := [T.not]) (by simpa)
  if h : yes.within .null then return ⟨y, fun w _ => by have := fun c => (hyes w c).null h; grind⟩
  if h : no.within .null then return ⟨x, fun w _ => by have := fun c => (hno w c).null h; grind⟩
  if h : yes.within .nonneg ∧ no.within .nonpos then
    let ⟨z, hz⟩ ← Finite.choice A false x y
    return ⟨z, fun w a => by
      have := fun c => (hyes w c).nonneg h.1
      have := fun c => (hno w c).nonpos h.2
      simp [hz w a, Finite.pick]; grind⟩
  if h : yes.within .nonpos ∧ no.within .nonneg then
    let ⟨z, hz⟩ ← Finite.choice A true x y
    return ⟨z, fun w a => by
      have := fun c => (hyes w c).nonpos h.1
      have := fun c => (hno w c).nonneg h.2
      simp [hz w a, Finite.pick]; grind⟩
  let ⟨p, hp⟩ ← T.mix s t
  have e (w) : p.eval w = if T.Holds w then x.eval w else y.eval w := by rw [hp, hs, ht]
  let D ← definitions
  let sign := (s.signUnder D [T]).join (t.signUnder D [T.not])
  if p.sign.within sign then return ⟨.sum p p.length, fun w _ => e w⟩
  -- The arms say more of the sign than the sum does, as in `where(n == 0, 1, n)`.
  let ⟨r, hr⟩ ← atom .sum p sign fun w => by
    have := s.signUnder_has D (w := w) (A := [T])
    have := t.signUnder_has D (w := w) (A := [T.not])
    show sign.Has (p.eval w)
    rw [e]; split <;> simp_all [sign]
  return ⟨.of r, fun w _ => by rw [Finite.eval_of, hr]; exact e w⟩

end Lark.Normal
