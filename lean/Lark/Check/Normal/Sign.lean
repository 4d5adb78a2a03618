import Lark.Check.Normal.Real
/-! Sets of signs: what is known of a number, or what is asked of it. -/
namespace Lark.Normal
open Lean.Grind RealFunctions

structure Sign where
  neg : Bool
  zero : Bool
  pos : Bool
  deriving DecidableEq, Hashable, Inhabited

namespace Sign

def any : Sign := ⟨true, true, true⟩
def positive : Sign := ⟨false, false, true⟩
def negative : Sign := ⟨true, false, false⟩
def nonneg : Sign := ⟨false, true, true⟩
def nonpos : Sign := ⟨true, true, false⟩
def nonzero : Sign := ⟨true, false, true⟩
def null : Sign := ⟨false, true, false⟩

@[inline] def of (q : Rat) : Sign := if q.num < 0 then negative else if q.num = 0 then null else positive
@[inline] def not (s : Sign) : Sign := ⟨!s.neg, !s.zero, !s.pos⟩
@[inline] def meet (s t : Sign) : Sign := ⟨s.neg && t.neg, s.zero && t.zero, s.pos && t.pos⟩
@[inline] def join (s t : Sign) : Sign := ⟨s.neg || t.neg, s.zero || t.zero, s.pos || t.pos⟩
@[inline] def within (s t : Sign) : Bool := (!s.neg || t.neg) && (!s.zero || t.zero) && (!s.pos || t.pos)
@[inline] def flip (s : Sign) : Sign := ⟨s.pos, s.zero, s.neg⟩
@[inline] def size (s : Sign) : Sign := ⟨false, s.zero, s.neg || s.pos⟩
@[inline] def power (s : Sign) (k : Int) : Sign := if k % 2 = 0 then s.size else s

@[inline] def add (s t : Sign) : Sign :=
  ⟨s.neg || t.neg, s.zero && t.zero || s.neg && t.pos || s.pos && t.neg, s.pos || t.pos⟩

@[inline] def mul (s t : Sign) : Sign :=
  ⟨s.neg && t.pos || s.pos && t.neg, s.zero || t.zero, s.pos && t.pos || s.neg && t.neg⟩

@[inline] def max (s t : Sign) : Sign :=
  ⟨s.neg && t.neg, s.zero && (t.zero || t.neg) || t.zero && s.neg, s.pos || t.pos⟩

variable {K : Type} [Reals K] {a b : K} {s t : Sign}

def Has (s : Sign) (a : K) : Prop := (a < 0 → s.neg) ∧ (a = 0 → s.zero) ∧ (0 < a → s.pos)

@[simp] theorem has_any : any.Has a := by simp [Has, any]
@[simp] theorem has_positive : positive.Has a ↔ 0 < a := by simp [Has, positive]; grind
@[simp] theorem has_negative : negative.Has a ↔ a < 0 := by simp [Has, negative]; grind
@[simp] theorem has_nonneg : nonneg.Has a ↔ 0 ≤ a := by simp [Has, nonneg]; grind
@[simp] theorem has_nonpos : nonpos.Has a ↔ a ≤ 0 := by simp [Has, nonpos]; grind
@[simp] theorem has_nonzero : nonzero.Has a ↔ a ≠ 0 := by simp [Has, nonzero]
@[simp] theorem has_null : null.Has a ↔ a = 0 := by simp [Has, null]; grind
@[simp] theorem has_not : s.not.Has a ↔ ¬s.Has a := by simp only [Has, not]; grind
@[simp] theorem has_meet : (s.meet t).Has a ↔ s.Has a ∧ t.Has a := by simp only [Has, meet]; grind
@[simp] theorem has_join : (s.join t).Has a ↔ s.Has a ∨ t.Has a := by simp only [Has, join]; grind
@[simp] theorem has_flip : s.flip.Has a ↔ s.Has (-a) := by simp only [Has, flip]; grind
theorem has_signum : s.Has (signum a) ↔ s.Has a := by simp only [Has, signum]; grind

theorem has_of (q : Rat) : (of q).Has (ofRat q : K) := by
  have := @ofRat_sign K _ q
  have := @Rat.num_nonneg q
  have := @Rat.num_eq_zero q
  unfold of; split <;> (try split) <;> simp <;> grind

theorem Has.within (h : s.Has a) (w : s.within t) : t.Has a := by
  simp only [Has, Sign.within] at *; grind

theorem Has.pos (h : s.Has a) (w : s.within positive) : 0 < a := has_positive.mp (h.within w)
theorem Has.neg (h : s.Has a) (w : s.within negative) : a < 0 := has_negative.mp (h.within w)
theorem Has.nonneg (h : s.Has a) (w : s.within nonneg) : 0 ≤ a := has_nonneg.mp (h.within w)
theorem Has.nonpos (h : s.Has a) (w : s.within nonpos) : a ≤ 0 := has_nonpos.mp (h.within w)
theorem Has.null (h : s.Has a) (w : s.within null) : a = 0 := has_null.mp (h.within w)
theorem Has.ne (h : s.Has a) (w : s.zero = false) : a ≠ 0 := by simp only [Has] at h; grind

theorem Has.add (ha : s.Has a) (hb : t.Has b) : (s.add t).Has (a + b) := by
  simp only [Has, Sign.add] at *; grind (splits := 30)

theorem Has.mul (ha : s.Has a) (hb : t.Has b) : (s.mul t).Has (a * b) := by
  simp only [Has, Sign.mul, mul_sign, mul_eq_zero] at *; grind

theorem Has.max (ha : s.Has a) (hb : t.Has b) : (s.max t).Has (larger a b) := by
  simp only [Has, Sign.max, larger] at *; grind (splits := 30)

theorem Has.size (h : s.Has a) (nonneg : 0 ≤ b) (zero : b = 0 ↔ a = 0) : s.size.Has b := by
  simp only [Has, Sign.size] at *; grind

theorem Has.power (h : s.Has a) (k : Int) : (s.power k).Has (Normal.power a k) := by
  by_cases z : a = 0
  · subst z; unfold Sign.power; split <;> simp_all [Sign.size, Has] <;> grind
  have pos : 0 < Normal.power (a * a) (k / 2) := power_pos ((mul_sign a a).1.mpr (by grind)) _
  unfold Sign.power; split
  · exact h.size (by rw [power_even a ‹_›]; grind) (power_eq_zero k)
  · rw [power_odd a ‹_›]
    simpa [Sign.mul, positive] using h.mul (has_positive.mpr pos)

end Sign
end Lark.Normal
