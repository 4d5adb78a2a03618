import Lark.Spec.Laws
/-! Consequences of the laws of finite numbers, and the total functions that normal forms denote. -/
namespace Lark.Normal
open Lean.Grind RealFunctions
attribute [local instance] Ring.intCast
variable {K : Type} [Reals K] {a b : K}

theorem ofRat_eq (q : Rat) : (ofRat q : K) = Field.NormNum.ofRat q := by
  rw [Reals.ofRat_def, Field.NormNum.ofRat, Ring.intCast_natCast]

@[simp] theorem ofRat_add (p q : Rat) : (ofRat (p + q) : K) = ofRat p + ofRat q := by
  simp only [ofRat_eq, Field.NormNum.ofRat_add]

@[simp] theorem ofRat_mul (p q : Rat) : (ofRat (p * q) : K) = ofRat p * ofRat q := by
  simp only [ofRat_eq, Field.NormNum.ofRat_mul]

@[simp] theorem ofRat_neg (q : Rat) : (ofRat (-q) : K) = -ofRat q := by
  simp only [ofRat_eq, Field.NormNum.ofRat_neg]

theorem ofRat_int (n : Int) : (ofRat n : K) = (n : K) := by
  rw [Reals.ofRat_def]; simp; grind

@[simp] theorem ofRat_zero : (ofRat 0 : K) = 0 := (ofRat_int 0).trans Ring.intCast_zero
@[simp] theorem ofRat_one : (ofRat 1 : K) = 1 := (ofRat_int 1).trans Ring.intCast_one

theorem ofRat_pos {q : Rat} (h : 0 < q) : (0 : K) < ofRat q := by
  have : 0 < q.num := by have := @Rat.num_nonneg q; have := @Rat.num_eq_zero q; grind
  rw [Reals.ofRat_def, Field.div_eq_mul_inv]
  exact OrderedRing.mul_pos (OrderedRing.pos_intCast_of_pos _ this)
    (Field.IsOrdered.inv_pos_iff.mpr (OrderedRing.pos_intCast_of_pos _ (by have := q.den_pos; omega)))

@[simp] theorem ofRat_lt {p q : Rat} : (ofRat p : K) < ofRat q ↔ p < q := by
  have h₁ := @ofRat_pos K _ (q + -p)
  have h₂ := @ofRat_pos K _ (p + -q)
  simp only [ofRat_add, ofRat_neg] at h₁ h₂
  by_cases p = q <;> grind

@[simp] theorem ofRat_le {p q : Rat} : (ofRat p : K) ≤ ofRat q ↔ p ≤ q := by
  have := @ofRat_lt K _ q p; grind

@[simp] theorem ofRat_inj {p q : Rat} : (ofRat p : K) = ofRat q ↔ p = q := by
  have := @ofRat_lt K _ q p; have := @ofRat_lt K _ p q; grind

theorem ofRat_sign (q : Rat) :
    ((ofRat q : K) < 0 ↔ q < 0) ∧ ((ofRat q : K) = 0 ↔ q = 0) ∧ ((0 : K) < ofRat q ↔ 0 < q) := by
  rw [← @ofRat_zero K]; exact ⟨ofRat_lt, ofRat_inj, ofRat_lt⟩

theorem floor_bounds (a : K) : ofRat (floor a) ≤ a ∧ a < ofRat (floor a + 1 : Int) := by
  rw [ofRat_int, ofRat_int, Ring.intCast_add, Ring.intCast_one]
  exact ⟨Reals.floor_le a, Reals.lt_floor_add_one a⟩

@[simp] theorem floor_ofRat (q : Rat) : floor (ofRat q : K) = q.floor := by
  have h := floor_bounds (ofRat q : K)
  rw [ofRat_le, ofRat_lt, ← Rat.le_floor_iff, ← Rat.floor_lt_iff] at h
  omega

theorem mul_sign (a b : K) :
    (0 < a * b ↔ 0 < a ∧ 0 < b ∨ a < 0 ∧ b < 0) ∧ (a * b < 0 ↔ 0 < a ∧ b < 0 ∨ a < 0 ∧ 0 < b) := by
  refine ⟨OrderedRing.mul_pos_iff, ?_⟩
  have := @OrderedRing.mul_nonneg_iff K _ _ _ _ _ _ a b
  generalize a * b = c at *
  grind

theorem mul_eq_zero : a * b = 0 ↔ a = 0 ∨ b = 0 :=
  ⟨Field.of_mul_eq_zero, by rintro (h | h) <;> grind⟩

open Classical in
/-- A power that is 0 at 0 for every exponent, so that exponents add with no side condition.
`power a 0` tells whether `a` is nonzero. -/
noncomputable def power (a : K) (k : Int) : K := if a = 0 then 0 else a ^ k

@[simp] theorem zero_power (k : Int) : power (0 : K) k = 0 := by simp [power]

theorem power_zero (h : a ≠ 0) : power a 0 = 1 := by simp [power, h, Field.zpow_zero]

@[simp] theorem power_one (a : K) : power a 1 = a := by
  unfold power; split <;> simp [*, Field.zpow_one]

theorem power_neg_one (a : K) : power a (-1) = a⁻¹ := by
  unfold power; split <;> simp [*, Field.zpow_neg_one, Field.inv_zero]

theorem power_add (a : K) (j k : Int) : power a (j + k) = power a j * power a k := by
  unfold power; split
  · grind
  · exact Field.zpow_add ‹_› j k

/-- The powers of a nonzero number are the only sequence that starts at 1 and steps by it. -/
theorem power_unique (h : a ≠ 0) (f : Int → K) (zero : f 0 = 1) (step : ∀ k, f (k + 1) = f k * a)
    (k : Int) : power a k = f k := by
  have next (k) : power a (k + 1) = power a k * a := by rw [power_add, power_one]
  have same (k) : power a (k + 1) = f (k + 1) ↔ power a k = f k := by rw [next, step]; grind
  have both (n : Nat) : power a n = f n ∧ power a (-n) = f (-n) := by
    induction n with
    | zero => simp [zero, power_zero h]
    | succ n ih =>
      refine ⟨(same n).mpr ih.1, (same _).mp ?_⟩
      rw [show -((n + 1 : Nat) : Int) + 1 = -n by omega]; exact ih.2
  rcases Int.natAbs_eq k with e | e <;> rw [e] <;> simp only [both]

theorem power_eq_zero (k : Int) : power a k = 0 ↔ a = 0 := by
  refine ⟨fun h => Classical.byContradiction fun n => ?_, by simp +contextual⟩
  have := power_add a k (-k)
  rw [Int.add_right_neg, power_zero n, h] at this; grind

@[simp] theorem one_power (k : Int) : power (1 : K) k = 1 :=
  power_unique (by grind) (fun _ => 1) rfl (by grind) k

theorem mul_power (a b : K) (k : Int) : power (a * b) k = power a k * power b k := by
  by_cases h : a * b = 0
  · rcases mul_eq_zero.mp h with e | e <;> rw [h, e] <;> simp <;> grind
  · have := mt mul_eq_zero.mpr h
    refine power_unique h (fun k => power a k * power b k) ?_ (fun k => ?_) k
    · rw [power_zero (by grind), power_zero (by grind)]; grind
    · simp only [power_add, power_one]; grind

theorem power_power (a : K) (j k : Int) : power (power a j) k = power a (j * k) := by
  by_cases h : a = 0
  · simp [h]
  · exact power_unique (mt (power_eq_zero j).mp h) (fun k => power a (j * k))
      (by simp [power_zero h]) (fun k => by rw [Int.mul_add, power_add, Int.mul_one]) k

theorem power_even (a : K) {k : Int} (h : k % 2 = 0) : power a k = power (a * a) (k / 2) := by
  rw [mul_power, ← power_add]; congr 1; omega

theorem power_odd (a : K) {k : Int} (h : k % 2 ≠ 0) : power a k = a * power (a * a) (k / 2) := by
  have := power_add a 1 (k / 2 + k / 2)
  rw [power_one] at this
  rw [mul_power, ← power_add, ← this]; congr 1; omega

theorem ofRat_zpow {q : Rat} (h : q ≠ 0) (k : Int) : (ofRat (q ^ k) : K) = power (ofRat q) k :=
  (power_unique (mt (ofRat_sign q).2.1.mp h) (fun k => ofRat (q ^ k)) (by simp)
    (fun k => by simp [Rat.zpow_add_one h]) k).symm

theorem exp_ne_zero (a : K) : exp a ≠ 0 := by have := Reals.exp_pos a; grind

@[simp] theorem exp_zero : exp (0 : K) = 1 := by
  have := Reals.exp_add (0 : K) 0
  rw [show (0 : K) + 0 = 0 by grind] at this
  have := exp_ne_zero (0 : K); grind

theorem power_exp (a : K) (k : Int) : power (exp a) k = exp (ofRat k * a) :=
  power_unique (exp_ne_zero a) (fun k => exp (ofRat k * a)) (by simp [Semiring.zero_mul])
    (fun k => by rw [← Reals.exp_add]; congr 1; simp; grind) k

@[simp] theorem log_exp (a : K) : log (exp a) = a := by
  have := Reals.exp_log (Reals.exp_pos a)
  have := @Reals.exp_lt_exp K _ a (log (exp a))
  have := @Reals.exp_lt_exp K _ (log (exp a)) a
  grind

@[simp] theorem log_one : log (1 : K) = 0 := by rw [← exp_zero, log_exp]

theorem log_mul (ha : 0 < a) (hb : 0 < b) : log (a * b) = log a + log b := by
  rw [← log_exp (log a + log b), Reals.exp_add, Reals.exp_log ha, Reals.exp_log hb]

theorem power_of_pos (h : 0 < a) (k : Int) : power a k = exp (ofRat k * log a) := by
  rw [← power_exp, Reals.exp_log h]

theorem power_pos (h : 0 < a) (k : Int) : 0 < power a k := power_of_pos h k ▸ Reals.exp_pos _

theorem log_pos (h : 1 < a) : 0 < log a := by
  have := Reals.exp_log (x := a) (by grind)
  have := @Reals.exp_lt_exp K _ (log a) 0
  have := @exp_zero K _
  by_cases log a = 0 <;> grind

def abs (a : K) : K := if a < 0 then -a else a

theorem abs_nonneg (a : K) : 0 ≤ abs a := by unfold abs; grind

theorem abs_mul (a b : K) : abs (a * b) = abs a * abs b := by
  have := mul_sign a b
  unfold abs; by_cases a = 0 <;> by_cases b = 0 <;> grind

/-- A square root that is multiplicative everywhere. -/
def root (a : K) : K := sqrt (abs a)

theorem root_nonneg (a : K) : 0 ≤ root a := Reals.sqrt_nonneg (abs_nonneg a)
theorem root_square (a : K) : root a * root a = abs a := Reals.sqrt_mul_self (abs_nonneg a)

theorem root_unique (h : 0 ≤ b) (e : b * b = abs a) : root a = b := by
  have := root_nonneg a
  have : (root a - b) * (root a + b) = 0 := by have := root_square a; grind
  rcases mul_eq_zero.mp this <;> clear this e <;> grind

theorem root_mul (a b : K) : root (a * b) = root a * root b :=
  root_unique (OrderedRing.mul_nonneg (root_nonneg a) (root_nonneg b))
    (by rw [abs_mul, ← root_square a, ← root_square b]; grind)

theorem root_mul_self (a : K) : root (a * a) = abs a := root_unique (abs_nonneg a) (abs_mul a a).symm

/-- -1, 0 or 1. -/
def signum (a : K) : K := if a < 0 then -1 else if 0 < a then 1 else 0

theorem signum_mul (a b : K) : signum (a * b) = signum a * signum b := by
  have := mul_sign a b
  generalize a * b = c at *
  unfold signum; grind (splits := 30)

/-- A function that can be applied to a monomial factor by factor. -/
structure Multiplicative (f : K → K) : Prop where
  zero : f 0 = 0
  one : f 1 = 1
  mul (a b : K) : f (a * b) = f a * f b

theorem Multiplicative.ne_zero {f : K → K} (m : Multiplicative f) (h : a ≠ 0) : f a ≠ 0 := by
  have := m.mul a a⁻¹
  rw [Field.mul_inv_cancel h, m.one] at this; grind

theorem Multiplicative.power {f : K → K} (m : Multiplicative f) (a : K) (k : Int) :
    f (power a k) = power (f a) k := by
  by_cases h : a = 0
  · simp [h, m.zero]
  · exact (power_unique (m.ne_zero h) (fun k => f (Normal.power a k)) (by rw [power_zero h, m.one])
      (fun k => by rw [power_add, power_one, m.mul]) k).symm

theorem abs_multiplicative : Multiplicative (abs : K → K) :=
  ⟨by unfold abs; grind, by unfold abs; grind, abs_mul⟩

theorem root_multiplicative : Multiplicative (root : K → K) :=
  ⟨root_unique (by grind) (by unfold abs; grind), root_unique (by grind) (by unfold abs; grind), root_mul⟩

theorem signum_multiplicative : Multiplicative (signum : K → K) :=
  ⟨by unfold signum; grind, by unfold signum; grind, signum_mul⟩

def larger (a b : K) : K := if a < b then b else a

/-- The maximum of a list that is not empty. -/
def greatest : List K → K
  | [] => 0
  | [a] => a
  | a :: l => larger a (greatest l)

theorem greatest_le {l : List K} (h : l ≠ []) (z : K) : greatest l ≤ z ↔ ∀ a ∈ l, a ≤ z := by
  fun_induction greatest l with
  | case1 => contradiction
  | case2 => simp
  | case3 a l ne ih => rw [List.forall_mem_cons, ← ih ne]; unfold larger; grind

theorem eq_of_bounds (h : ∀ z, a ≤ z ↔ b ≤ z) : a = b := by have := h a; have := h b; grind

end Lark.Normal
