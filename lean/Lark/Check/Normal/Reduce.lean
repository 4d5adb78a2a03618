import Lark.Check.Normal.Test
/-! Rewrites that make no new atom: powers of roots, common factors, and expansion of named sums. -/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World} {D : Definitions} {A : List Test}

/-- The square of a root or of an absolute value. -/
def Atom.square? (D : Definitions) (A : List Test) (a : Atom) : Option Product :=
  match argOf D .abs a, argOf D .root a with
  | some t, _ => some (t.mul t)
  | _, some t => if (t.signUnder D A).within .nonneg then some t else none
  | _, _ => none

theorem Atom.square?_eval {a : Atom} {t} (e : a.square? D A = some t) (h : Assumed w A) :
    t.eval w = a.eval w * a.eval w := by
  revert e; fun_cases square? D A a <;> simp <;> rintro rfl
  · rw [argOf_eval ‹_› w]; simp [Op.apply, abs]; grind
  · have := (Product.signUnder_has D _ h).nonneg ‹_›
    rw [argOf_eval (op := .root) ‹_› w]; simp [Op.apply, root_square, abs]; grind

def Factor.reduce (D : Definitions) (A : List Test) (f : Factor) : Product :=
  if f.power = 0 ∧ (f.atom.signUnder A).zero = false then .const 1
  else if f.power = 1 then
    match argOf D .abs f.atom with
    | some t => if (t.signUnder D A).within .nonneg then t else ⟨1, [f]⟩
    | none => ⟨1, [f]⟩
  else match f.atom.square? D A with
    | some t => if f.power % 2 = 0 then t.pow (f.power / 2) else (Product.of f.atom).mul (t.pow (f.power / 2))
    | none => if f.atom.op matches .test _ then .of f.atom else ⟨1, [f]⟩

theorem Factor.eval_reduce (h : Assumed w A) (f : Factor) :
    (f.reduce D A).eval w = Normal.power (f.atom.eval w) f.power := by
  fun_cases reduce D A f
  · rename_i c; simp [c.1, power_zero ((f.atom.signUnder_has h).ne c.2)]
  · have := (Product.signUnder_has D _ h).nonneg ‹_›
    rw [argOf_eval ‹_› w]; simp [Op.apply, abs, *]; grind
  · simp
  · simp
  · simp [Atom.square?_eval ‹_› h, power_even _ ‹_›]
  · simp [Atom.square?_eval ‹_› h, power_odd _ ‹_›]
  · rename_i c
    split at c
    · simp only [Product.eval_of, Atom.eval, *, Op.apply]; split <;> simp
    · contradiction
  · simp

@[inline] def Factor.isReducible (assuming : Bool) (f : Factor) : Bool :=
  match f.atom.op with
  | .abs => assuming || f.power != 1
  | .root | .test _ => f.power != 1
  | _ => assuming && f.power == 0

/-- Leaves roots, absolute values and tests with the exponent 1. -/
def Product.reduce (D : Definitions) (A : List Test) (t : Product) : (rounds : Nat := 3) → Product
  | 0 => t
  | n + 1 =>
    if t.mono.any (·.isReducible !A.isEmpty) then
      reduce D A ((Product.const t.coef).mul (t.mono.replace (·.reduce D A))) n
    else t

theorem Product.eval_reduce (h : Assumed w A) (t : Product) (n) : (t.reduce D A n).eval w = t.eval w := by
  fun_induction reduce D A t n with
  | case2 t n _ ih =>
    rw [ih, eval_mul, eval_const]
    exact congrArg _ (Mono.eval_replace (u := id) (fun _ _ => rfl) (Factor.eval_reduce h) _)
  | _ => rfl

@[simp] theorem Product.eval_reduce_nil (t : Product) (n) : (t.reduce D [] n).eval w = t.eval w :=
  eval_reduce assumed_nil t n

theorem Poly.eval_map {g : Product → Product} (h : ∀ t, (g t).eval w = t.eval w) (p : Poly) :
    eval w (p.map g) = p.eval w := by
  induction p <;> simp [*]

theorem Poly.eval_flatMap {g : Product → Poly} (h : ∀ t, (g t).eval w = t.eval w) (p : Poly) :
    eval w (p.flatMap g) = p.eval w := by
  induction p <;> simp [*]

/-! ## Common factors -/

/-- The atoms that are in both, with the lower exponent. -/
def Mono.common : Mono → Mono → Mono
  | [], _ | _, [] => []
  | f :: m, g :: n =>
    if f.atom.id = g.atom.id then (if f.power ≤ g.power then f else g) :: common m n
    else if g.atom.id < f.atom.id then common m (g :: n) else common (f :: m) n

def Poly.common : Poly → Mono
  | [] => []
  | t :: p => p.foldl (·.common ·.mono) t.mono

/-- For a divisor whose atoms are all in `m`. -/
def Mono.quotient : (m divisor : Mono) → Mono
  | f :: m, g :: n =>
    if f.atom.id != g.atom.id then f :: quotient m (g :: n)
    else if f.power = g.power then quotient m n else ⟨f.atom, f.power - g.power⟩ :: quotient m n
  | m, _ => m

/-- Takes out the common factor of the terms. The quotient is guessed, then checked. -/
def Poly.factor (p : Poly) : Mono × Poly :=
  let g := p.common
  if g.isEmpty then ([], p)
  else
    let q : Poly := p.map fun t => ⟨t.coef, t.mono.quotient g⟩
    if (q.scale ⟨1, g⟩).same p then (g, q.normal) else ([], p)

theorem Poly.eval_factor (w : World) (p : Poly) : p.eval w = p.factor.1.eval w * p.factor.2.eval w := by
  fun_cases factor p <;> simp
  rename_i g _ q h
  have : (q.scale ⟨1, g⟩).eval w = p.eval w := congrArg total (same_values h w)
  simp at this; grind

/-! ## Expansion -/

/-- `p` to the power `n + 1`. -/
def Poly.powSucc (p : Poly) : Nat → Poly
  | 0 => p
  | n + 1 => (p.mul (powSucc p n)).normal

theorem Poly.eval_powSucc (p : Poly) (n : Nat) : (p.powSucc n).eval w = power (p.eval w) (n + 1) := by
  induction n with
  | zero => simp [powSucc]
  | succ n ih => rw [power_add]; simp [powSucc, ih]; grind

/-- `t * m`, with the sums in `m` multiplied out. -/
def Mono.expand (D : Definitions) (t : Product) : Mono → Poly
  | [] => [t]
  | f :: m =>
    match if 0 < f.power then argsOf D .sum f.atom else none with
    | some p => Poly.mul (expand D t m) (p.powSucc (f.power - 1).toNat)
    | none => expand D (t.mul ⟨1, [f]⟩) m

theorem Mono.eval_expand (t : Product) (m : Mono) : (m.expand D t).eval w = t.eval w * m.eval w := by
  fun_induction expand D t m with
  | case1 => simp
  | case2 t f m p h ih =>
    split at h
    · rw [Poly.eval_mul, ih, Poly.eval_powSucc, ← argsOf_sum h,
        show ((f.power - 1).toNat : Int) + 1 = f.power by omega, eval_cons]
      grind
    · contradiction
  | case3 => simp [*]; grind

/-- Multiplies out the sums that `pick` chooses. -/
@[inline] def Product.expand (D : Definitions) (pick : Atom → Bool) (t : Product) : Poly :=
  let chosen (f : Factor) := f.atom.op matches .sum && pick f.atom
  if t.mono.any chosen then Mono.expand D ⟨t.coef, t.mono.filter (!chosen ·)⟩ (t.mono.filter chosen) else [t]

@[simp] theorem Product.eval_expand (pick) (t : Product) : (t.expand D pick).eval w = t.eval w := by
  fun_cases expand D pick t
  · rename_i chosen _
    rw [Mono.eval_expand, eval_mk, eval, Mono.eval_filter chosen t.mono]; grind
  · simp

end Lark.Normal
