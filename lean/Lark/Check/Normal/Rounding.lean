import Lark.Check.Normal.Logic
/-! Rounding to an integer. It goes inside a clamp, so that clamping before it and after it meet. -/
namespace Lark.Normal
open Lean.Grind RealFunctions

theorem Rounding.apply_pick {K : Type} [Reals K] (f : Rounding) (low : Bool) (a b : K) :
    (ofRat (f.apply (Finite.pick low a b)) : K) = Finite.pick low (ofRat (f.apply a)) (ofRat (f.apply b)) := by
  have := @f.mono K _ a b
  have := @f.mono K _ b a
  cases low <;> simp only [Finite.pick, ofRat_int_lt, Bool.false_eq_true, ↓reduceIte] <;> split <;> split <;>
    first | rfl | (congr 2; grind)

/-- The product as the larger, or with `true` the smaller, of another and a constant. -/
def Product.capped? (D : Definitions) (t : Product) :
    Option {c : Bool × Product × Rat // ∀ w, t.eval w = Finite.pick c.1 (c.2.1.eval w) (ofRat c.2.2)} :=
  match t.fewOperands D, t.neg.fewOperands D with
  | some ⟨[⟨q, []⟩, s], e⟩, _ => some ⟨(false, s, q), fun w => by
    simp [← e, Poly.top_cons, larger, Finite.pick]; grind⟩
  | _, some ⟨[⟨q, []⟩, s], e⟩ => some ⟨(true, s.neg, -q), fun w => by
    have := e w
    simp [Poly.top_cons, larger, Finite.pick] at this ⊢; grind⟩
  | _, _ => none

def floorAtom (t : Product) : Build {r : Product // ∀ w, r.eval w = ofRat (floor (t.eval w))} := do
  let ⟨r, hr⟩ ← atom (.float .floor) [t]
  return ⟨r, hr⟩

def Rounding.opaque (t : Product) : (f : Rounding) → Build {x : Finite // ∀ w, x.eval w = ofRat (f.apply (t.eval w))}
  | .down => do
    let ⟨r, hr⟩ ← floorAtom t
    return ⟨.of r, by simpa [apply] using hr⟩
  | .nearest => do
    let ⟨r, hr⟩ ← atom (.float .rint) [t]
    return ⟨.of r, fun w => by rw [Finite.eval_of, hr]; rfl⟩
  | .inward => do
    let ⟨r, hr⟩ ← floorAtom t
    if h : t.sign.within .nonneg then
      return ⟨.of r, fun w => by have := (t.sign_has w).nonneg h; rw [apply, if_neg (by grind), Finite.eval_of, hr]⟩
    let ⟨s, hs⟩ ← floorAtom t.neg
    let ⟨p, hp⟩ ← (Test.of (← definitions) t .negative).mix s.neg r
    return ⟨.sum p p.length, fun w => by by_cases h : t.eval w < 0 <;> simp [hp, hr, hs, apply, h]⟩

/-- `depth` bounds the clamps that it goes inside. -/
def Finite.round (f : Rounding) (x : Finite) :
    (depth : Nat := 4) → Build {y : Finite // ∀ w, y.eval w = ofRat (f.apply (x.eval w))}
  | 0 => do
    let ⟨t, ht⟩ ← x.argument
    let ⟨y, hy⟩ ← f.opaque t
    return ⟨y, fun w => ht w ▸ hy w⟩
  | depth + 1 => do
    let ⟨t, ht⟩ ← x.argument
    if let some ⟨q, hq⟩ := (of t).ratio? then
      return ⟨of (.const (f.ofRatio q)), fun w => by rw [← ht, ← eval_of t, hq, f.apply_ofRat]; simp⟩
    let ⟨r, hr⟩ ← t.range
    if whole : r.whole then
      return ⟨of t, fun w => by obtain ⟨n, e⟩ := (hr w).whole whole; simp only [← ht, eval_of, e, f.apply_int]⟩
    let some ⟨(low, s, q), e⟩ := t.capped? (← definitions) | do
      let ⟨y, hy⟩ ← f.opaque t
      return ⟨y, fun w => ht w ▸ hy w⟩
    let ⟨y, hy⟩ ← (of s).round f depth
    let ⟨z, hz⟩ ← choice [] low y (of (.const (f.ofRatio q)))
    return ⟨z, fun w => by rw [hz w assumed_nil, ← ht, e, f.apply_pick, hy, f.apply_ofRat]; simp⟩

/-- A float's cast to an integer between `low` and `high`, with bounds on it. -/
def Finite.saturate (low high : Int) (x : Finite) : Build {r : Finite × Int × Int // ∀ w,
    let n := Ext.toInt low high (.finite (x.eval w)); r.1.eval w = ofRat n ∧ r.2.1 ≤ n ∧ n ≤ r.2.2} := do
  let ⟨y, hy⟩ ← choice [] true x (of (.const high))
  let ⟨z, hz⟩ ← choice [] false y (of (.const low))
  let ⟨t, ht⟩ ← z.argument
  let ⟨r, hr⟩ ← t.range
  let ⟨v, hv⟩ ← (of t).round .inward
  return ⟨(v, r.low.elim low Rounding.inward.ofRatio, r.high.elim (max low high) Rounding.inward.ofRatio), fun w => by
    have e : Ext.toInt low high (.finite (x.eval w)) = Rounding.inward.apply (t.eval w) := by
      refine Rat.intCast_inj.mp ((@ofRat_inj w.K _ _ _).mp ?_)
      simp only [ht, hz w assumed_nil, hy w assumed_nil, Rounding.apply_pick, eval_of, Product.eval_const, Rounding.apply_int]
      show ofRat (max low (min high (Rounding.inward.apply (x.eval w))) : Int) = _
      generalize Rounding.inward.apply (x.eval w) = n
      simp only [pick, ofRat_int_lt, ↓reduceIte, Bool.false_eq_true]
      split <;> simp only [ofRat_int_lt] <;> split <;> congr 2 <;> omega
    refine ⟨by rw [e, hv, eval_of], ?_, ?_⟩
    · cases l : r.low
      · exact Int.le_max_left ..
      · simpa only [e, Option.elim, Rounding.apply_ofRat] using Rounding.inward.mono ((hr w).low _ l)
    · cases h : r.high
      · simp only [Ext.toInt, Option.elim]; omega
      · simpa only [e, Option.elim, Rounding.apply_ofRat] using Rounding.inward.mono ((hr w).high _ h)⟩

end Lark.Normal
