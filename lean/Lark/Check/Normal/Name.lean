import Lark.Check.Normal.Zero
/-!
Naming: a sum that is multiplied, or passed to a function, becomes one atom. Sums that are equal up to
a factor get the same atom, however they were written, so the zero test seldom has to open them.
-/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World}

/-- A fraction of small height that is within rounding of `x`, by continued fractions. -/
def nearbyRatio (x : Float) : Option Rat := Id.run do
  let mut (p, q, p', q', rest) := (1, 0, 0, 1, x.abs)
  for _ in [0:24] do
    if !(rest < 1e9) then break
    let n := (rest + 1e-7).floor.toUInt64.toNat
    (p, q, p', q', rest) := (n * p + p', n * q + q', p, q, 1 / (rest - n.toFloat))
    if 100000000 < p * q then break
    if (p.toFloat / q.toFloat - x.abs).abs < 1e-10 * x.abs then
      return some (mkRat (if x < 0 then -(p : Int) else p) q)
  return none

/-- The ratio of the two samples does not change with a constant factor. -/
def bucket (ratio : Float) (offset : UInt64) : Nat := ((ratio.toBits + offset) >>> 28).toNat

/-- A multiple of a monomial in use that equals `p`. Samples propose it and the zero test decides. -/
def recognise (p : Poly) : Build (Option {t : Product // ∀ w, t.eval w = p.eval w}) := do
  let table ← get
  let value := p.sample false
  let ratio := value / p.sample true
  let (low, high) := (bucket ratio (0 - 0x800000), bucket ratio 0x800000)
  let known := table.seen.getD low [] ++ if low = high then [] else table.seen.getD high []
  let guesses := (if (ratio - 1).abs < 1e-9 then [[]] else known).filterMap fun (m : Mono) =>
    if (m.sample false / m.sample true / ratio - 1).abs < 1e-9 then
      (nearbyRatio (value / m.sample false)).map (Product.mk · m)
    else none
  return (if p.residue < 1e-12 then [.const 0] else guesses).findSome? fun t =>
    if h : vanishes table.definitions [] (t.neg :: p) (budget := 1000000) then
      some ⟨t, fun w => by have := vanishes_sound (w := w) h assumed_nil; simp at this; grind⟩
    else none

def remember (m : Mono) : Build Unit :=
  modify fun table =>
    let key := bucket (m.sample false / m.sample true) 0
    let known := table.seen.getD key []
    if known.any m.same then table else { table with seen := table.seen.insert key (m :: known.take 3) }

/-- Turns `1 + exp (-x)` into `exp (-x) * (1 + exp x)`, which gives every sigmoid one denominator. -/
def balance (p : Poly) : Mono × Poly :=
  match p with
  | [⟨_, []⟩, t] =>
    let g : Mono := t.mono.filter fun f => f.atom.op = .exp && f.power < 0
    if g.sign.within .positive then (g, (p.scale ⟨1, g.pow (-1)⟩).normal) else ([], p)
  | _ => ([], p)

theorem eval_balance (w : World) (p : Poly) : p.eval w = (balance p).1.eval w * (balance p).2.eval w := by
  fun_cases balance p
  · rename_i g h
    have := (g.sign_has w).pos h
    simp only [Poly.eval_normal, Poly.eval_scale, Product.eval_mk, Mono.eval_pow, power_neg_one, ofRat_one]
    grind
  all_goals simp

/-- Names a sum whose terms have no common factor. -/
def namePrimitive (p : Poly) : Build {t : Product // ∀ w, t.eval w = p.eval w} := do
  if let some t ← find? .sum p then return t
  if let some t ← recognise p then return t
  let t ← atom .sum p p.sign (p.sign_has ·)
  remember t.val.mono
  return t

def nameNormal (p : Poly) : Build {t : Product // ∀ w, t.eval w = p.eval w} := do
  let ⟨(g, q), hf⟩ : {x // p.factor = x} := ⟨_, rfl⟩
  let ⟨(b, r), hb⟩ : {x // balance q = x} := ⟨_, rfl⟩
  let lead := (r.headD (.const 1)).coef
  let c := if lead = 0 then 1 else lead
  let ⟨t, ht⟩ ← namePrimitive (if c = 1 then r else r.scale (.const c⁻¹))
  return ⟨((Product.mk c (g.mul b)).mul t).reduce (← definitions) [], fun w => by
    have : (ofRat c : w.K) * ofRat c⁻¹ = 1 := by rw [← ofRat_mul, Rat.mul_inv_cancel c (by grind), ofRat_one]
    have := @ofRat_one w.K _
    rw [p.eval_factor, hf, eval_balance w q, hb]
    simp only [Product.eval_reduce_nil, Product.eval_mul, ht]
    split <;> simp <;> grind⟩

/-- The sum as one product. -/
def name (p : Poly) : Build {t : Product // ∀ w, t.eval w = p.eval w} :=
  match p with
  | [t] => return ⟨t, by simp⟩
  | p => match h : p.normal with
    | [] => return ⟨.const 0, fun w => by rw [← p.eval_normal, h]; simp⟩
    | [t] => return ⟨t, fun w => by rw [← p.eval_normal, h]; simp⟩
    | q => do
      let ⟨t, ht⟩ ← nameNormal q
      return ⟨t, fun w => by rw [ht, ← h, p.eval_normal]⟩

/-- The product in the form that was first used as an argument: `(a + b) * c` or `a * c + b * c`. -/
def argument (t : Product) : Build {s : Product // ∀ w, s.eval w = t.eval w} := do
  let plain := match t.mono.variable with
    | [] => true
    | [f] => f.power = 1
    | _ => false
  if plain then return ⟨t, fun _ => rfl⟩
  if let some ⟨s, hs⟩ ← recognise [t] then return ⟨s, by simp [hs]⟩
  remember t.mono
  return ⟨t, fun _ => rfl⟩

end Lark.Normal
