import Lark.Check.Normal.Elementary
import Lark.Check.Normal.Extreme
import Lark.Check.Normal.Range
/-!
The range of a product, from a few levels of its atoms, and the clamps that it makes idle. An element over its row's
largest magnitude lies in [-1, 1], which is what a quantiser rests on.
-/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World} {D : Definitions}

abbrev Bounded (v : (w : World) → w.K) := Build {r : Range // ∀ w, r.Has (v w)}

def unbounded {P : Range → Prop} (h : P {} := by exact fun _ => Range.has_any) : Build (Subtype P) := return ⟨{}, h⟩

@[inline] def Build.derive {P Q : Range → World → Prop} (b : Build {r // ∀ w, P r w}) (f : Range → Range)
    (h : ∀ r w, P r w → Q (f r) w) : Build {r // ∀ w, Q r w} := do
  let ⟨r, hr⟩ ← b
  return ⟨f r, fun w => h r w (hr w)⟩

/-- The operands of a product that is a positive multiple of a maximum of a few. -/
def Product.fewOperands (D : Definitions) (t : Product) : Option {l : Poly // ∀ w, l.top w = t.eval w} :=
  if t.mono.any fun f => (argsOf D .max f.atom).any (·.drop 4 |>.isEmpty) then
    match e : t.operands D with
    | a :: b :: l => some ⟨a :: b :: l, fun w => eq_of_bounds fun z => by
      rw [Poly.top_le (by simp), ← e, Product.below_operands]⟩
    | _ => none
  else none

/-- A multiple of `m` that bounds the size of `t`, if `m` is a maximum of magnitudes among which is that of `t`. -/
def Product.share? (t : Product) (m : Atom) :
    Build (Option {c : Rat // 0 ≤ c ∧ ∀ w, 0 ≤ m.eval w ∧ Normal.abs (t.eval w) ≤ ofRat c * m.eval w}) := do
  let some ⟨l, hl⟩ := (argsOf (← definitions) .max m).attach | return none
  if nonneg : m.sign.within .nonneg then
    let ⟨v, hv⟩ ← t.abs
    let some ⟨s, hs⟩ := (l.find? (·.mono.same v.mono)).attach | return none
    let c := v.coef / s.coef
    if h : 0 ≤ c ∧ c * s.coef = v.coef then
      return some ⟨c, h.1, fun w => ⟨(m.sign_has w).nonneg nonneg, by
        have mem := List.mem_of_find?_eq_some hs
        have top : m.eval w = l.top w := argsOf_eval hl w
        have le := (Poly.top_le (List.ne_nil_of_mem mem) _).mp (Std.le_refl (l.top w)) s mem
        have same := List.find?_some hs
        rw [← hv, eval, ← h.2, ofRat_mul, Semiring.mul_assoc, ← Mono.same_eval same, top]
        exact OrderedRing.mul_le_mul_of_nonneg_left le (by simpa using (@ofRat_le w.K _ 0 c).mpr h.1)⟩⟩
  return none

/-- Whether the assumptions make zero a maximum that bounds the size of `t`. -/
def Product.squeezed (t : Product) : (A : List Test) → Build {b : Bool // b → ∀ w, Assumed w A → t.eval w = 0}
  | [] => return ⟨false, nofun⟩
  | T :: A => do
    if let ⟨[f], e⟩ := (⟨_, rfl⟩ : {m // T.mono = m}) then
      if null : T.mask.within .null then
        if let some ⟨c, hc⟩ ← t.share? f.atom then
          return ⟨true, fun _ w a => by
            have zero := Sign.Has.null (assumed_cons.mp a).1 null
            simp only [e, Mono.eval_cons, Mono.eval_nil, Semiring.mul_one, power_eq_zero] at zero
            have := (hc.2 w).2
            simp only [zero, Semiring.mul_zero, Normal.abs] at this; grind⟩
    let ⟨b, hb⟩ ← t.squeezed A
    return ⟨b, fun yes w a => hb yes w (assumed_cons.mp a).2⟩

def Product.quotientRange (t : Product) : Bounded (t.eval ·) := do
  let divides (f : Factor) := f.atom.op = .max && f.power = -1
  if let ⟨[⟨m, k⟩], e⟩ := (⟨_, rfl⟩ : {m // t.mono.filter divides = m}) then
    if inverse : k = -1 then
      let rest : Product := ⟨t.coef, t.mono.filter (!divides ·)⟩
      if let some ⟨c, hc⟩ ← rest.share? m then
        return ⟨.around c, fun w => Range.has_around <| by
          have : t.eval w = rest.eval w * (m.eval w)⁻¹ := by
            rw [eval, Mono.eval_filter divides t.mono, e]; simp [rest, inverse, power_neg_one]; grind
          simp only [this]
          exact Range.abs_mul_inv_le (hc.2 w).2 (hc.2 w).1 (by simpa using (@ofRat_le w.K _ 0 c).mpr hc.1)⟩
  unbounded

section
variable (range : (t : Product) → Bounded (t.eval ·))

def topRange : (l : Poly) → Bounded (l.top ·)
  | [] => unbounded
  | [t] => range t
  | s :: t :: l => do
    let ⟨r, hr⟩ ← range s
    (topRange (t :: l)).derive r.larger fun _ w => (hr w).larger

def sumRange : (p : Poly) → Bounded (p.eval ·)
  | [] => return ⟨.point 0, fun w => by simpa using Range.has_point (K := w.K) 0⟩
  | t :: p => do
    let ⟨r, hr⟩ ← range t
    if r.isOpen then unbounded else (sumRange p).derive r.add fun _ w => (hr w).add

def atomRange (a : Atom) : Bounded (a.eval ·) := do
  let D ← definitions
  if let some ⟨t, h⟩ := (argOf D (.float .rint) a).attach then
    (range t).derive (·.rounded) fun _ w has => by simp only [argOf_eval h w]; exact has.rounded .nearest
  else if let some ⟨t, h⟩ := (argOf D (.float .floor) a).attach then
    (range t).derive (·.rounded) fun _ w has => by simp only [argOf_eval h w]; exact has.rounded .down
  else if let some ⟨t, h⟩ := (argOf D .abs a).attach then
    (range t).derive (fun r => r.neg.larger r) fun r w has => by
      have : a.eval w = larger (-t.eval w) (t.eval w) := by
        rw [argOf_eval h w]; simp only [Op.apply, List.headD_cons, Normal.abs, larger]; grind
      simpa only [this] using has.neg.larger has
  else unbounded

def Product.rangeStep (t : Product) : Bounded (t.eval ·) := do
  let D ← definitions
  if h : t.mono = [] then return ⟨.point t.coef, fun w => by simpa [eval, h] using Range.has_point _⟩
  if t.coef < 0 then return ← (range t.neg).derive (·.neg) fun _ w has => by simpa [AddCommGroup.neg_neg] using has.neg
  if let some ⟨l, e⟩ := t.fewOperands D then return ← (topRange range l).derive id fun _ w has => by simpa [e w] using has
  let terms := t.mono.opened D
  if 1 < terms.length then
    return ← (sumRange range (terms.scale (.const t.coef))).derive id fun _ w has => by
      simpa [terms, eval.eq_1 w t, CommSemiring.mul_comm (ofRat t.coef : w.K)] using has
  let quotient ← t.quotientRange
  unless quotient.val.isOpen do return quotient
  match e : t with
  | ⟨c, [⟨a, k⟩]⟩ =>
    if h : c = 1 ∧ k = 1 then return ← (atomRange range a).derive id fun _ w has => by simpa [e, h] using has
    if h : c = 1 ∧ k = -1 then
      return ← (range (.of a)).derive (·.inverse) fun _ w has => by simpa [e, h, power_neg_one] using has.inverse
    if c = 1 then unbounded
    else (range ⟨1, [⟨a, k⟩]⟩).derive (Range.point c).mul fun _ w has => by simpa [e] using (Range.has_point c).mul has
  | ⟨c, f :: m⟩ =>
    let ⟨r, hr⟩ ← range ⟨1, [f]⟩
    if r.magnitude.isNone then unbounded
    else (range ⟨c, m⟩).derive r.mul fun _ w has => (congrArg _ (by simp [e]; grind)).mp ((hr w).mul has)
  | _ => unbounded

end

def Product.range (t : Product) : (depth : Nat := 12) → Bounded (t.eval ·)
  | 0 => unbounded
  | depth + 1 => (t.rangeStep (·.range depth)).derive (·.signed t.sign) fun _ w has => has.signed (t.sign_has w)

/-- Operands with the same maximum as `q` and these, of which the first `count` are compared with `q`. -/
def against (q : Rat) : (count : Nat) → (l : Poly) →
    Build {r : Poly // ∀ w z, Below w r z ↔ ofRat q ≤ z ∧ Below w l z}
  | count + 1, t :: l => do
    let ⟨r, hr⟩ ← t.range
    if h : r.low.any (q ≤ ·) then
      return ⟨t :: l, fun w z => by
        obtain ⟨p, e, le⟩ := Option.any_eq_true _ _ |>.mp h
        have := (hr w).low p e; have := (@ofRat_le w.K _ q p).mpr (of_decide_eq_true le)
        rw [below_cons]; grind⟩
    let ⟨rest, hrest⟩ ← against q count l
    if h : r.high.any (· ≤ q) then
      return ⟨rest, fun w z => by
        obtain ⟨p, e, le⟩ := Option.any_eq_true _ _ |>.mp h
        have := (hr w).high p e; have := (@ofRat_le w.K _ p q).mpr (of_decide_eq_true le)
        rw [below_cons, hrest]; grind⟩
    return ⟨t :: rest, fun w z => by simp only [below_cons, hrest]; grind⟩
  | _, l => return ⟨.const q :: l, by simp⟩

/-- The operands of a maximum, without a constant that never wins or the operands that never beat it. -/
def tighten (l : Poly) (nonempty : l ≠ []) : Build {r : Poly // r ≠ [] ∧ ∀ w, r.top w = l.top w} := do
  let D ← definitions
  if l.any fun t => t.mono.isEmpty && t.coef ≠ 0 then
    if let ⟨⟨q, []⟩ :: rest, e⟩ := (⟨_, rfl⟩ : {p // sortOperands (l.flatMap (·.operands D)) = p}) then
      let ⟨r, hr⟩ ← against q 4 rest
      if h : r ≠ [] ∧ (r.length ≤ rest.length ∨ r.length ≤ 2) then
        return ⟨r, h.1, fun w => Poly.top_congr nonempty fun z => by
          have := below_sortOperands (w := w) (l.flatMap (·.operands D)) z
          simp only [e, below_cons, Product.eval_mk, Mono.eval_nil, Semiring.mul_one] at this
          rw [hr, this]
          simp only [Below, List.forall_mem_flatMap]
          exact forall_congr' fun t => imp_congr_right fun _ => t.below_operands z⟩
  return ⟨l, nonempty, fun _ => rfl⟩

end Lark.Normal
