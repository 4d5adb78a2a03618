import Lark.Check.Normal.Congruence
/-! Proving one goal: by normal forms, then by congruence, then by a few case splits. -/
namespace Lark.Normal
variable {A : List Test}

def Met (w : World) : Goal → Prop
  | .agree got want => Agrees true (valueOf w got false) (valueOf w want false) (valueOf w want true)
  | .same a b => ∀ s, valueOf w a s = valueOf w b s
  | .holds c => ∀ s, ∃ width n, valueOf w c s = .word (.int width n) ∧ n ≠ 0

theorem valid_of_met {g : Goal} (h : ∀ w, Met w g) : g.Valid := fun K _ x => by
  cases g <;> exact h ⟨K, x⟩

abbrev Proof (A : List Test) (g : Goal) := Shown (∀ w, Assumed w A → Met w g)

/-- The reference's conditions may be assumed, since it is excused where one fails. -/
def excusing (A : List Test) (got want : Term) : Walk A (Proof A (.agree got want)) := do
  let y ← walk A .other want
  if exact : y.val.exact ∨ y.val.conditions.isEmpty then
    have suffice (w) (a : Assumed w A) (h : Assumed w y.val.conditions → Met w (.agree got want)) :
        Met w (.agree got want) := by
      by_cases c : Assumed w y.val.conditions
      · exact h c
      · have := exact.resolve_right fun e => c (List.isEmpty_iff.mp e ▸ assumed_nil)
        exact .inr (.inr ((y.property w a).2 this c))
    if nan : y.val.value matches .float .nan then
      return ⟨true, fun _ w a => suffice w a fun c => by
        have := (y.property w a).1 c false
        split at nan <;> simp_all [Met, Agrees]⟩
    if never : y.val.conditions.any (·.not.follows (← definitions) A) then
      return ⟨true, fun _ w a => suffice w a fun c => by
        obtain ⟨T, mem, f⟩ := List.any_eq_true.mp never
        exact absurd (c T mem) (Test.holds_not.mp (Test.follows_holds f a))⟩
    let x ← walk A .other got
    let known := y.val.conditions ++ A
    if defined : implies (← definitions) known y.val.conditions x.val.conditions then
      return (← equalValues known x.val.value y.val.value).map fun e w a => suffice w a fun c =>
        have k : Assumed w known := assumed_append.mpr ⟨c, a⟩
        .inl (e w k _ _ ((x.property w a).1 (implies_assumed defined k c) false) ((y.property w a).1 c false))
  return .no

def congruenceDepth : Nat := 1000000

def direct (A : List Test) : (g : Goal) → Walk A (Proof A g)
  | .agree got want => do
    if e : got = want then return ⟨true, fun _ _ _ => .inl (e ▸ rfl)⟩
    if let r@⟨true, _⟩ ← excusing A got want then return r
    return (← alike A congruenceDepth got want).map fun h w a => .inl (h w a false)
  | .same a b => alike A congruenceDepth a b
  | .holds c => do
    let some g ← (← walk A .other c).guard | return .no
    let some ⟨true, h⟩ ← g.test.decide A | return .no
    return ⟨g.conditions.isEmpty, fun e w a s => by
      obtain ⟨width, n, v, t⟩ := g.ok w a (List.isEmpty_iff.mp e ▸ assumed_nil) s
      exact ⟨width, n, v, t.mp ((h w a).mpr rfl)⟩⟩

/-- Walks the goal again under the assumptions, and splits on the first test that they leave open. -/
def split (base : Entries []) (g : Goal) (A : List Test) : (depth : Nat) → Build (Proof A g)
  | 0 => return .no
  | depth + 1 => do
    modify fun table => { table with pending := none }
    if let r@⟨true, _⟩ ← (direct A g).run' { base } then return r
    let some (mono, mask) := (← get).pending | return .no
    let T : Test := ⟨mono, mask⟩
    let ⟨true, yes⟩ ← split base g (T :: A) depth | return .no
    return (← split base g (T.not :: A) depth).map fun no w a => by
      by_cases h : T.Holds w
      · exact yes rfl w (assumed_cons.mpr ⟨h, a⟩)
      · exact no w (assumed_cons.mpr ⟨Test.holds_not.mpr h, a⟩)

def splitDepth : Nat := 9

def solve (g : Goal) : Walk [] (Shown g.Valid) := do
  if let ⟨true, h⟩ ← direct [] g then return ⟨true, fun _ => valid_of_met fun w => h rfl w assumed_nil⟩
  -- The walk looks for tests to split on only under some assumption.
  return (← split (← get).entries g [.const true] splitDepth).map fun h => valid_of_met fun w => h w (by simp)

/-- The position of the first goal that stays open. -/
def firstOpen (index : Nat) : (goals : List Goal) → Walk [] {r : Option Nat // r = none → ∀ g ∈ goals, g.Valid}
  | [] => return ⟨none, by simp⟩
  | g :: goals => do
    let ⟨true, h⟩ ← solve g | return ⟨some index, nofun⟩
    let ⟨r, hr⟩ ← firstOpen (index + 1) goals
    return ⟨r, fun e => List.forall_mem_cons.mpr ⟨h rfl, hr e⟩⟩

def Walk.start {α : Type} (walk : Walk [] α) : α := Id.run ((walk.run' {}).run' {})

end Lark.Normal
