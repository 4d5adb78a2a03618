import Lark.Check.Normal.Sign
/-! Bounds on a number, and the roundings to an integer, which keep the order and leave integers alone. -/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {K : Type} [Reals K] {a b : K}

theorem ofRat_int_le {m n : Int} : (ofRat m : K) ≤ ofRat n ↔ m ≤ n := by rw [ofRat_le, Rat.intCast_le_intCast]

theorem ofRat_int_lt {m n : Int} : (ofRat m : K) < ofRat n ↔ m < n := by rw [ofRat_lt, Rat.intCast_lt_intCast]

theorem floor_mono (h : a ≤ b) : floor a ≤ floor b := by
  have : (ofRat (floor a) : K) < ofRat (floor b + 1 : Int) := by
    have := (floor_bounds a).1; have := (floor_bounds b).2; grind
  have := ofRat_int_lt.mp this
  omega

inductive Rounding | down | nearest | inward

namespace Rounding

def apply : Rounding → K → Int
  | down, a => floor a
  | nearest, a => Ext.nearestEven a
  | inward, a => if a < 0 then -floor (-a) else floor a

def ofRatio : Rounding → Rat → Int
  | down, q => q.floor
  | nearest, q => let n := (q + 1 / 2).floor; if n < q + 1 / 2 ∨ n % 2 = 0 then n else n - 1
  | inward, q => if q < 0 then -(-q).floor else q.floor

theorem apply_ofRat (r : Rounding) (q : Rat) : r.apply (ofRat q : K) = r.ofRatio q := by
  cases r <;> simp only [apply, ofRatio, Ext.nearestEven, ← ofRat_add, ← ofRat_neg, floor_ofRat, ofRat_lt, ofRat_sign]

theorem apply_int (r : Rounding) (n : Int) : r.apply (ofRat n : K) = n := by
  rw [apply_ofRat]
  cases r <;> simp only [ofRatio, ← Rat.intCast_neg, Rat.floor_intCast, Int.neg_neg, ite_self]
  have below : n ≤ ((n : Rat) + 1 / 2).floor := Rat.le_floor_iff.mpr (by grind)
  have above : ((n : Rat) + 1 / 2).floor < n + 1 := Rat.floor_lt_iff.mpr (by rw [Rat.intCast_add]; grind)
  rw [show ((n : Rat) + 1 / 2).floor = n by omega, if_pos (.inl (by grind))]

theorem mono (r : Rounding) (h : a ≤ b) : r.apply a ≤ r.apply b := by
  cases r <;> simp only [apply, Ext.nearestEven]
  · exact floor_mono h
  · have le : a + ofRat (1 / 2) ≤ b + ofRat (1 / 2) := by grind
    have := floor_mono le
    generalize a + ofRat (1 / 2) = x, b + ofRat (1 / 2) = y at *
    by_cases e : floor x = floor y
    · rw [e]; split <;> split <;> first | omega | grind
    · split <;> split <;> omega
  · have zero : floor (0 : K) = 0 := by simpa [apply] using apply_int (K := K) down 0
    have := floor_mono h
    have := @floor_mono K _ (-b) (-a) (by grind)
    have := @floor_mono K _ 0 (-a)
    have := @floor_mono K _ 0 b
    split <;> split <;> grind

end Rounding

structure Range where
  low : Option Rat := none
  high : Option Rat := none
  /-- The number is an integer. -/
  whole : Bool := false

namespace Range

structure Has (r : Range) (a : K) : Prop where
  low : ∀ q, r.low = some q → ofRat q ≤ a
  high : ∀ q, r.high = some q → a ≤ ofRat q
  whole : r.whole → ∃ n : Int, a = ofRat n

def point (q : Rat) : Range := ⟨q, q, q = q.num⟩
def around (q : Rat) : Range := { low := some (-q), high := q }
def neg (r : Range) : Range := ⟨r.high.map (-·), r.low.map (-·), r.whole⟩
def both (f : Rat → Rat → Rat) (p q : Option Rat) : Option Rat := p.bind fun p => q.map (f p)
def add (r s : Range) : Range := ⟨both (· + ·) r.low s.low, both (· + ·) r.high s.high, r.whole && s.whole⟩
def larger (r s : Range) : Range := ⟨r.low.merge max s.low, both max r.high s.high, r.whole && s.whole⟩
def rounded (r : Range) : Range := ⟨r.low.map (·.floor), r.high.map (·.ceil), true⟩
def magnitude (r : Range) : Option Rat := both (max <| -·) r.low r.high
def mul (r s : Range) : Range := (both (· * ·) r.magnitude s.magnitude).elim {} around
def isOpen (r : Range) : Bool := r.low.isNone && r.high.isNone && !r.whole

def inverse (r : Range) : Range := (r.low.filter (0 < ·)).elim {} fun q => around q⁻¹

/-- With the bound at zero that these signs give. -/
def signed (r : Range) (s : Sign) : Range :=
  { r with low := if s.within .nonneg then r.low.merge max (some 0) else r.low
           high := if s.within .nonpos then r.high.merge min (some 0) else r.high }

def sign (r : Range) : Sign := ⟨r.low.all (· < 0), r.low.all (· ≤ 0) && r.high.all (0 ≤ ·), r.high.all (0 < ·)⟩

variable {r s : Range}

theorem has_any : Has {} a := ⟨nofun, nofun, nofun⟩

theorem has_point (q : Rat) : (point q).Has (ofRat q : K) :=
  ⟨by simp [point], by simp [point], fun h => ⟨q.num, congrArg _ (of_decide_eq_true h)⟩⟩

theorem has_around {q : Rat} (h : abs a ≤ ofRat q) : (around q).Has a := by
  unfold abs at h
  exact ⟨by simp [around]; grind, by simp [around]; grind, nofun⟩

theorem both_eq_some {f p q x} : both f p q = some x ↔ ∃ u v, p = some u ∧ q = some v ∧ f u v = x := by
  cases p <;> cases q <;> simp [both]

theorem Has.neg (h : r.Has a) : r.neg.Has (-a) := by
  refine ⟨fun q e => ?_, fun q e => ?_, fun e => (h.whole e).elim fun n e => ⟨-n, by simp [e]⟩⟩ <;>
    obtain ⟨p, ep, rfl⟩ := Option.map_eq_some_iff.mp e
  · have := h.high p ep; simp; grind
  · have := h.low p ep; simp; grind

theorem Has.add (h : r.Has a) (k : s.Has b) : (r.add s).Has (a + b) := by
  refine ⟨fun q e => ?_, fun q e => ?_, fun e => ?_⟩
  · obtain ⟨u, v, eu, ev, rfl⟩ := both_eq_some.mp e
    have := h.low u eu; have := k.low v ev; simp; grind
  · obtain ⟨u, v, eu, ev, rfl⟩ := both_eq_some.mp e
    have := h.high u eu; have := k.high v ev; simp; grind
  · obtain ⟨m, em⟩ := h.whole (Bool.and_eq_true_iff.mp e).1
    obtain ⟨n, en⟩ := k.whole (Bool.and_eq_true_iff.mp e).2
    exact ⟨m + n, by simp [em, en]⟩

theorem merge_eq_some {f : Rat → Rat → Rat} {p q x} (picks : ∀ u v, f u v = u ∨ f u v = v)
    (e : Option.merge f p q = some x) : p = some x ∨ q = some x := by
  cases p <;> cases q <;> simp at e ⊢ <;> grind

theorem ofRat_max (p q : Rat) : (ofRat p : K) ≤ ofRat (max p q) ∧ (ofRat q : K) ≤ ofRat (max p q) := by
  simp only [ofRat_le]; grind

theorem Has.larger (h : r.Has a) (k : s.Has b) : (r.larger s).Has (Normal.larger a b) := by
  unfold Normal.larger
  refine ⟨fun q e => ?_, fun q e => ?_, fun e => ?_⟩
  · rcases merge_eq_some (by grind) e with e | e
    · have := h.low q e; grind
    · have := k.low q e; grind
  · obtain ⟨u, v, eu, ev, rfl⟩ := both_eq_some.mp e
    have := h.high u eu; have := k.high v ev; have := @ofRat_max K _ u v
    generalize max u v = m at *; grind
  · split
    · exact k.whole (Bool.and_eq_true_iff.mp e).2
    · exact h.whole (Bool.and_eq_true_iff.mp e).1

theorem Has.floor_le (h : r.Has a) (f : Rounding) {q} (e : r.low = some q) : q.floor ≤ f.apply a :=
  f.apply_int (K := K) q.floor ▸ f.mono (Std.le_trans (ofRat_le.mpr q.floor_le) (h.low q e))

theorem Has.le_ceil (h : r.Has a) (f : Rounding) {q} (e : r.high = some q) : f.apply a ≤ q.ceil :=
  f.apply_int (K := K) q.ceil ▸ f.mono (Std.le_trans (h.high q e) (ofRat_le.mpr Rat.le_ceil))

theorem Has.rounded (h : r.Has a) (f : Rounding) : r.rounded.Has (ofRat (f.apply a) : K) := by
  refine ⟨fun q e => ?_, fun q e => ?_, fun _ => ⟨_, rfl⟩⟩ <;> obtain ⟨p, ep, rfl⟩ := Option.map_eq_some_iff.mp e
  · exact ofRat_int_le.mpr (h.floor_le f ep)
  · exact ofRat_int_le.mpr (h.le_ceil f ep)

theorem Has.magnitude (h : r.Has a) {q} (e : r.magnitude = some q) : abs a ≤ ofRat q := by
  obtain ⟨u, v, eu, ev, rfl⟩ := both_eq_some.mp e
  have := h.low u eu; have := h.high v ev; have := @ofRat_max K _ (-u) v
  rw [ofRat_neg] at this
  generalize max (-u) v = m at *; unfold abs; grind

theorem Has.mul (h : r.Has a) (k : s.Has b) : (r.mul s).Has (a * b) := by
  unfold Range.mul
  cases e : both (· * ·) r.magnitude s.magnitude
  · exact has_any
  obtain ⟨u, v, eu, ev, rfl⟩ := both_eq_some.mp e
  refine has_around ?_
  rw [abs_mul, ofRat_mul]
  exact Std.le_trans (OrderedRing.mul_le_mul_of_nonneg_right (h.magnitude eu) (abs_nonneg b))
    (OrderedRing.mul_le_mul_of_nonneg_left (k.magnitude ev) (Std.le_trans (abs_nonneg a) (h.magnitude eu)))

/-- It holds where the divisor is zero too, since the inverse of zero is zero. -/
theorem abs_mul_inv_le {c : K} (h : abs a ≤ c * b) (hb : 0 ≤ b) (hc : 0 ≤ c) : abs (a * b⁻¹) ≤ c := by
  by_cases z : b = 0
  · rw [z, Field.inv_zero, Semiring.mul_zero, abs_multiplicative.zero]; exact hc
  have pos : 0 < b⁻¹ := Field.IsOrdered.inv_pos_iff.mpr (by grind)
  have := OrderedRing.mul_le_mul_of_nonneg_right h (Std.le_of_lt pos)
  rw [Semiring.mul_assoc, Field.mul_inv_cancel z, Semiring.mul_one] at this
  rwa [abs_mul, abs.eq_1 b⁻¹, if_neg (Std.not_gt_of_lt pos)]

theorem Has.inverse (h : r.Has a) : r.inverse.Has a⁻¹ := by
  unfold Range.inverse
  cases e : r.low.filter (0 < ·)
  · exact has_any
  rename_i q
  obtain ⟨e, pos⟩ := Option.filter_eq_some_iff.mp e
  have pos : 0 < q := of_decide_eq_true pos
  have inv : (0 : K) ≤ ofRat q⁻¹ := Std.le_of_lt (ofRat_pos (Rat.inv_pos.mpr pos))
  have := OrderedRing.mul_le_mul_of_nonneg_left (h.low q e) inv
  rw [← ofRat_mul, Rat.inv_mul_cancel q (by grind), ofRat_one] at this
  rw [← Semiring.one_mul a⁻¹]
  exact has_around (abs_mul_inv_le (by rwa [abs_multiplicative.one])
    (Std.le_trans (Std.le_of_lt (ofRat_pos pos)) (h.low q e)) inv)

theorem Has.signed (h : r.Has a) {t : Sign} (k : t.Has a) : (r.signed t).Has a := by
  refine ⟨fun q e => ?_, fun q e => ?_, h.whole⟩ <;> simp only [Range.signed] at e <;> split at e
  · rcases merge_eq_some (by grind) e with e | ⟨⟨⟩⟩
    · exact h.low q e
    · simpa using k.nonneg ‹_›
  · exact h.low q e
  · rcases merge_eq_some (by grind) e with e | ⟨⟨⟩⟩
    · exact h.high q e
    · simpa using k.nonpos ‹_›
  · exact h.high q e

theorem Has.sign (h : r.Has a) : r.sign.Has a := by
  simp only [Sign.Has, Range.sign, Bool.and_eq_true, Option.all_eq_true, decide_eq_true_eq, ← @ofRat_lt K,
    ← @ofRat_le K, ofRat_zero]
  exact ⟨fun _ q e => by have := h.low q e; grind,
    fun _ => ⟨fun q e => by have := h.low q e; grind, fun q e => by have := h.high q e; grind⟩,
    fun _ q e => by have := h.high q e; grind⟩

end Range
end Lark.Normal
