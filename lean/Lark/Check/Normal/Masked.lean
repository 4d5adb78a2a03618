import Lark.Check.Normal.Ops
/-!
Values that are infinite where a test fails: a logit under an open mask, or the logarithm of what may be
zero. An operation is done in both cases and the results are merged, so a row of them costs no case split.
-/
namespace Lark.Normal
open RealFunctions
variable {w : World}

/-- A computation of the outcome of `f` on `a`. -/
abbrev Maps (A : List Test) (a : Value) (f : (w : World) → Bool → Val (Ext w.K) → Val (Ext w.K)) :=
  Build {o : Outcome // ∀ w, Assumed w A → ∀ u : Bool → Val (Ext w.K), (∀ s, a.Is w (u s)) →
    o.Describes w fun s => f w s (u s)}

/-- Drops a mask that the assumptions decide. -/
def Value.settle (A : List Test) : (a : Value) → Build {b : Value // ∀ w, Assumed w A → ∀ v, a.Is w v → b.Is w v}
  | masked T x s => do
    if A.isEmpty then return ⟨masked T x s, fun _ _ _ h => h⟩
    if h : T.follows (← definitions) A then
      return ⟨.float (.finite x), fun w a v is => is.1 (Test.follows_holds h a)⟩
    if h : T.not.follows (← definitions) A then
      return ⟨.float (.inf s), fun w a v is => is.2 (Test.holds_not.mp (Test.follows_holds h a))⟩
    let ⟨t, ht⟩ ← T.not.witness
    if h : t.shows (← definitions) A .nonzero then
      return ⟨.float (.inf s), fun w a v is => is.2 (by simpa [ht] using Product.shows_has h a)⟩
    return ⟨masked T x s, fun _ _ _ h => h⟩
  | a => return ⟨a, fun _ _ _ h => h⟩

/-- The most tests in one mask. Joining them is quadratic. -/
def maskLimit : Nat := 2048

def selectMasked (A : List Test) (T : Test) (a b : Value) : Build (Option {r : Value //
    ∀ w, Assumed w A → ∀ v, (T.Holds w → a.Is w v) → (¬T.Holds w → b.Is w v) → r.Is w v}) :=
  match a, b with
  | .float (.finite x), .float (.inf s) => return some ⟨.masked T x s, fun _ _ _ ha hb => ⟨ha, hb⟩⟩
  | .masked U x s, .float (.inf t) => do
    if h : s = t ∧ T.mono.length + U.mono.length ≤ maskLimit then
      let ⟨V, hV⟩ ← T.and U
      return some ⟨.masked V x s, fun w _ v => by simp [hV]; grind⟩
    else return none
  | .float (.finite x), .masked U y s => do
    if maskLimit < T.mono.length + U.mono.length then return none
    let ⟨V, hV⟩ ← T.or U
    let ⟨z, hz⟩ ← T.select A x y
    let ⟨t, ht⟩ ← z.product
    -- This is how a masked maximum ends. As a maximum of one operand, `exp` takes it for a shift.
    let ⟨m, hm⟩ ← atom .max [t] t.sign (t.sign_has ·)
    return some ⟨.masked V (.of m) s, fun w a v => by
      have : m.eval w = t.eval w := hm w
      simp [hV, this, ht, hz w a]; grind⟩
  | _, _ => return none

open Classical in
def Value.select (A : List Test) (T : Test) (a b : Value) :
    Build {r : Value // ∀ w, Assumed w A → ∀ v, (if T.Holds w then a else b).Is w v → r.Is w v} := do
  unless (← get).second do return ← selectPlain A T a b
  let ⟨c, hc⟩ ← a.settle [T]
  let ⟨d, hd⟩ ← b.settle [T.not]
  have arms {w v} (h : (if T.Holds w then a else b).Is w v) : (T.Holds w → c.Is w v) ∧ (¬T.Holds w → d.Is w v) :=
    ⟨fun t => hc w (by simpa) v (by simpa only [t, if_true] using h),
      fun t => hd w (by simpa) v (by simpa only [t, if_false] using h)⟩
  if let some ⟨r, hr⟩ ← selectMasked A T c d then
    return ⟨r, fun w k v h => hr w k v (arms h).1 (arms h).2⟩
  if let some ⟨r, hr⟩ ← selectMasked A T.not d c then
    return ⟨r, fun w k v h => hr w k v (by simpa using (arms h).2) (by simpa using (arms h).1)⟩
  let ⟨r, hr⟩ ← selectPlain A T c d
  return ⟨r, fun w k v h => hr w k v (by have := arms h; split <;> simp_all only [not_false_eq_true])⟩

def Outcome.isNaN (o : Outcome) : Bool := o.value matches .float .nan && o.conditions.isEmpty

theorem Outcome.isNaN_value {o : Outcome} {v} (h : o.isNaN) (d : o.Describes w v) : v true = .float .nan := by
  simp only [isNaN, Bool.and_eq_true, List.isEmpty_iff] at h
  have := d.1 (h.2 ▸ assumed_nil) true
  have := h.1
  split at this <;> simp_all

/-- Merges the outcomes of two cases. A case that gives NaN becomes a condition. -/
def merge (A : List Test) (T : Test) (x y : Outcome) : Build {o : Outcome //
    ∀ w, Assumed w A → ∀ v, (T.Holds w → x.Describes w v) → (¬T.Holds w → y.Describes w v) → o.Describes w v} := do
  if nan : y.isNaN then
    return ⟨{ x with conditions := union [T] x.conditions }, fun w _ v hx hy => by
      have := fun h => Outcome.isNaN_value nan (hy h)
      simp only [Outcome.Describes, assumed_union, assumed_cons, assumed_nil] at hx ⊢; grind⟩
  if plain : x.conditions = [] ∧ y.conditions = [] then
    let ⟨value, hv⟩ ← Value.select A T x.value y.value
    return ⟨{ value }, fun w a v hx hy => Outcome.describes_plain.mpr fun s => hv w a _ <| by
      split
      · exact (hx ‹_›).1 (plain.1 ▸ assumed_nil) s
      · exact (hy ‹_›).1 (plain.2 ▸ assumed_nil) s⟩
  return ⟨.unknown, by simp⟩

/-- Does `op` in each case of a masked operand. `P w u v` says that the operand `u` gives the result `v`. -/
def byCases {P : (w : World) → (u v : Bool → Val (Ext w.K)) → Prop} (A : List Test) (a : Value)
    (op : (A : List Test) → (a : Value) →
      Build {o : Outcome // ∀ w, Assumed w A → ∀ u v, (∀ s, a.Is w (u s)) → P w u v → o.Describes w v}) :
    Build {o : Outcome // ∀ w, Assumed w A → ∀ u v, (∀ s, a.Is w (u s)) → P w u v → o.Describes w v} := do
  let ⟨b, hb⟩ ← a.settle A
  if let ⟨.masked T x s, e⟩ := (⟨b, rfl⟩ : {c // b = c}) then
    let ⟨yes, hyes⟩ ← op A (.float (.finite x))
    let ⟨no, hno⟩ ← op (T.not :: A) (.float (.inf s))
    let ⟨o, ho⟩ ← merge A T yes no
    return ⟨o, fun w k u v is p =>
      have is (t) : (Value.masked T x s).Is w (u t) := e ▸ hb w k _ (is t)
      ho w k v (fun h => hyes w k u v (fun t => (is t).1 h) p)
        fun h => hno w (by simpa [k]) u v (fun t => (is t).2 h) p⟩
  let ⟨o, ho⟩ ← op A b
  return ⟨o, fun w k u v is => ho w k u v fun t => hb w k _ (is t)⟩

/-- The logarithm of what may be zero, where it is minus infinity. -/
def maskedLog (A : List Test) (x : Finite) : Gives A fun w _ => .fn1 .log (.finite (x.eval w)) := do
  let ⟨t, ht⟩ ← x.argument
  let D ← definitions
  if t.shows D A .nonzero || t.shows D A .null then return ← logarithm A x
  let ⟨conditions, hc⟩ ← require A t .nonneg
  let ⟨p, hp⟩ ← t.log
  return ⟨{ value := .masked (.of D t .nonzero) (.sum p p.length) true, conditions }, fun w a => by
    have := hp w
    simp [Outcome.Describes, hc w a, Ext.fn1, ht] at this ⊢; grind⟩

def Value.isMasked (a : Value) : Bool := a matches .masked ..

def Value.unary (A : List Test) (op : Op1) (a : Value) : Maps A a fun w s => .unary (Ext.ops w.K s) op := do
  unless (← get).second do return ← a.unaryPlain A op
  if let ⟨(.float .log, .float (.finite x)), e⟩ := (⟨_, rfl⟩ : {p // (op, a) = p}) then
    let ⟨o, ho⟩ ← maskedLog A x
    return ⟨o, fun w k u h => by cases e; simp only [Is] at h; simp only [h]; exact ho w k⟩
  let ⟨o, ho⟩ ← byCases (P := fun w u v => v = fun s => .unary (Ext.ops w.K s) op (u s)) A a fun A a => do
    let ⟨o, ho⟩ ← a.unaryPlain A op
    return ⟨o, fun w k u v is e => e ▸ ho w k u is⟩
  return ⟨o, fun w k u is => ho w k u _ is rfl⟩

def Value.binary (A : List Test) (op : Op2) (a b : Value) :
    Build {o : Outcome // ∀ w, Assumed w A → ∀ u v : Bool → Val (Ext w.K), (∀ s, a.Is w (u s)) →
      (∀ s, b.Is w (v s)) → o.Describes w fun s => .binary (Ext.ops w.K s) op (u s) (v s)} := do
  unless a.isMasked || b.isMasked do return ← binaryPlain A op a b
  let ⟨o, ho⟩ ← byCases A b
    (P := fun w v r => ∃ u : Bool → _, (∀ s, a.Is w (u s)) ∧ r = fun s => .binary (Ext.ops w.K s) op (u s) (v s))
    fun A b => do
      let ⟨o, ho⟩ ← byCases A a
        (P := fun w u r => ∃ v : Bool → _, (∀ s, b.Is w (v s)) ∧ r = fun s => .binary (Ext.ops w.K s) op (u s) (v s))
        fun A a => do
          let ⟨o, ho⟩ ← binaryPlain A op a b
          return ⟨o, fun w k u _ hu ⟨v, hv, e⟩ => e ▸ ho w k u v hu hv⟩
      return ⟨o, fun w k v r hv ⟨u, hu, e⟩ => ho w k u r hu ⟨v, hv, e⟩⟩
  return ⟨o, fun w k u v hu hv => ho w k v _ hv ⟨u, hu, rfl⟩⟩

end Lark.Normal
