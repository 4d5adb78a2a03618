import Lark.Check.Normal.Name
/-! The maximum of a set of products, as one atom whatever the order and the nesting. -/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World} {D : Definitions}

/-- `z` is an upper bound of the list. -/
def Below (w : World) (l : Poly) (z : w.K) : Prop := ∀ t ∈ l, t.eval w ≤ z

@[simp] theorem below_nil {z} : Below w [] z := nofun
@[simp] theorem below_cons {t l z} : Below w (t :: l) z ↔ t.eval w ≤ z ∧ Below w l z := by simp [Below]
@[simp] theorem below_append {l r z} : Below w (l ++ r) z ↔ Below w l z ∧ Below w r z :=
  List.forall_mem_append

noncomputable def Poly.top (w : World) (l : Poly) : w.K := greatest (l.values w)

theorem Poly.top_le {l : Poly} (h : l ≠ []) (z) : l.top w ≤ z ↔ Below w l z := by
  simp [top, greatest_le (l := l.values w) (by simpa [values]), Below]; simp [values]

theorem Poly.top_congr {l r : Poly} (h : l ≠ []) (e : ∀ z, Below w r z ↔ Below w l z) :
    r.top w = l.top w := by
  have : r ≠ [] := by
    rintro rfl
    have := (top_le h (l.top w - 1)).mpr ((e _).mp below_nil); grind
  exact eq_of_bounds fun z => by rw [top_le h, top_le this, e]

@[simp] theorem Poly.top_one (t : Product) : top w [t] = t.eval w := rfl

theorem Poly.top_append {l r : Poly} (hl : l ≠ []) (hr : r ≠ []) :
    top w (l ++ r) = larger (l.top w) (r.top w) :=
  eq_of_bounds fun z => by
    rw [top_le (by simp [hl]), below_append, ← top_le hl, ← top_le hr, larger]; grind

theorem Poly.top_cons (s t : Product) (l : Poly) : top w (s :: t :: l) = larger (s.eval w) (top w (t :: l)) :=
  rfl

theorem Poly.top_scale {g : Product} (h : 0 < g.eval w) : (l : Poly) → (l.scale g).top w = l.top w * g.eval w
  | [] => by simp [scale, top, greatest]
  | [t] => by simp [scale]
  | s :: t :: l => by
    have ih := top_scale h (t :: l)
    simp only [scale, List.map_cons, top_cons, Product.eval_mul] at *
    simp only [ih, larger, Field.IsOrdered.mul_lt_mul_iff_of_pos_right h]; split <;> rfl

/-- The operands of a product that is a positive multiple of a maximum, or else itself. -/
def Product.operands (D : Definitions) (t : Product) : Poly :=
  let isMax (f : Factor) := f.atom.op = .max && f.power = 1
  let g : Product := ⟨t.coef, t.mono.filter (!isMax ·)⟩
  match t.mono.filter isMax with
  | [⟨a, 1⟩] => match argsOf D .max a with
    | some (s :: l) => if g.sign.within .positive then Poly.scale (s :: l) g else [t]
    | _ => [t]
  | _ => [t]

theorem Product.below_operands (t : Product) (z) : Below w (t.operands D) z ↔ t.eval w ≤ z := by
  fun_cases operands D t
  · rename_i isMax g a e s l args pos
    have : a.eval w = Poly.top w (s :: l) := argsOf_eval args w
    rw [← Poly.top_le (by simp [Poly.scale]), Poly.top_scale ((g.sign_has w).pos pos), ← this]
    suffices a.eval w * g.eval w = t.eval w by rw [this]
    rw [eval.eq_1 w t, Mono.eval_filter isMax t.mono, e]; simp [g]; grind
  all_goals simp

def Product.atMost (s t : Product) : Bool :=
  s.mono.same t.mono && (Product.sign ⟨t.coef + -s.coef, t.mono⟩).within .nonneg

theorem Product.atMost_le {s t : Product} (h : s.atMost t) (w : World) : s.eval w ≤ t.eval w := by
  rw [atMost, Bool.and_eq_true] at h
  have := (sign_has w _).nonneg h.2
  simp [eval, Mono.same_eval h.1] at *; grind

/-- Drops each operand that its neighbour bounds. -/
def prune : (todo done : Poly) → Poly
  | [], done => done
  | t :: l, [] => prune l [t]
  | t :: l, s :: done =>
    if t.atMost s then prune l (s :: done)
    else if s.atMost t then prune l (t :: done) else prune l (t :: s :: done)

theorem below_prune (l done : Poly) (z) : Below w (prune l done) z ↔ Below w l z ∧ Below w done z := by
  fun_induction prune l done with
  | case3 t l s done h ih | case4 t l s done _ h ih => have := Product.atMost_le h w; simp [ih]; grind
  | _ => simp [*] <;> grind

/-- Drops the operands that are at most zero, if another is at least zero. -/
def dropNonpos (l : Poly) : Poly :=
  match (l.find? fun t => t.sign.within .nonneg && t.coef ≠ 0).or (l.find? (·.sign.within .nonneg)) with
  | some t => t :: l.filter (!·.sign.within .nonpos)
  | none => l

theorem below_dropNonpos (l : Poly) (z) : Below w (dropNonpos l) z ↔ Below w l z := by
  fun_cases dropNonpos l
  · rename_i t h
    have ⟨mem, nonneg⟩ : t ∈ l ∧ t.sign.within .nonneg := by
      rcases Option.or_eq_some_iff.mp h with h | ⟨_, h⟩ <;>
        exact ⟨List.mem_of_find?_eq_some h, by have := List.find?_some h; simp_all⟩
    have := (t.sign_has w).nonneg nonneg
    rw [below_cons]
    refine ⟨fun ⟨_, rest⟩ s hs => ?_, fun h => ⟨h t mem, fun s hs => h s (List.mem_filter.mp hs).1⟩⟩
    have := (s.sign_has w).nonpos
    have := rest s
    grind
  · rfl

def sortOperands (l : Poly) : Poly :=
  prune (l.mergeSort fun s t => if s.mono.same t.mono then t.coef ≤ s.coef else t.mono.le s.mono) []

theorem below_sortOperands (l : Poly) (z) : Below w (sortOperands l) z ↔ Below w l z := by
  simp only [sortOperands, below_prune, below_nil, and_true]; simp [Below]

def Poly.topSign : Poly → Sign
  | [] => .null
  | [t] => t.sign
  | t :: l => t.sign.max (topSign l)

theorem Poly.topSign_has (w : World) : (l : Poly) → l.topSign.Has (l.top w)
  | [] => by simp [topSign, top, greatest]
  | [t] => t.sign_has w
  | s :: t :: l => (s.sign_has w).max (topSign_has w (t :: l))

/-- The maximum of sorted operands, with their common positive factor outside. -/
def maxAtom (l : Poly) : Build {r : Product // ∀ w, r.eval w = l.top w} := do
  if h : l = [] then return ⟨.const 0, by simp [h, Poly.top, greatest]⟩ else
  if let some ⟨t, h⟩ := (l.head?.filter fun _ => l.tail.isEmpty).attach then
    return ⟨t, by rcases l with _ | ⟨s, _ | _⟩ <;> simp_all [Option.filter]⟩
  let live : Poly := l.filter (·.coef ≠ 0)
  let lead := (live.headD (.const 1)).coef
  let guess : Product := ⟨if lead < 0 then -lead else lead, live.common.filter (·.atom.sign = .positive)⟩
  let g := if guess.sign.within .positive then guess else .const 1
  let args := sortOperands (l.scale (g.pow (-1)))
  let ⟨a, ha⟩ ← atom .max args args.topSign (args.topSign_has ·)
  return ⟨a.mul g, fun w => by
    have pos : 0 < g.eval w := by
      unfold g; split
      · exact (guess.sign_has w).pos ‹_›
      · simp; grind
    have : a.eval w = args.top w := ha w
    rw [Product.eval_mul, this, Poly.top_congr (by simpa [Poly.scale]) (below_sortOperands _),
      Poly.top_scale (by simpa using power_pos pos _), Product.eval_pow, power_neg_one]
    grind⟩

def maximum (l : Poly) (h : l ≠ []) : Build {r : Product // ∀ w, r.eval w = l.top w} := do
  let D ← definitions
  let ⟨r, hr⟩ ← maxAtom (sortOperands (dropNonpos (l.flatMap (·.operands D))))
  return ⟨r, fun w => (hr w).trans <| Poly.top_congr h fun z => by
    rw [below_sortOperands, below_dropNonpos]
    simp only [Below, List.forall_mem_flatMap]
    exact forall_congr' fun t => imp_congr_right fun _ => t.below_operands z⟩

/-- Rewrites `max low (min a b)` as `min (max low a) (max low b)` if `low` is below `a` or `b`, so that
both ways to write a clamp meet. -/
def clamp? (low t : Product) :
    Build (Option {r : Product // ∀ w, r.eval w = larger (low.eval w) (t.eval w)}) := do
  let D ← definitions
  match h : t.neg.operands D with
  | [a, b] =>
    let below (s : Product) := low.atMost s.neg || low.sign.within .nonpos && s.sign.within .nonpos
    if !(below a || below b) then return none
    let ⟨x, hx⟩ ← maximum [low, a.neg] nofun
    let ⟨y, hy⟩ ← maximum [low, b.neg] nofun
    let ⟨r, hr⟩ ← maximum [x.neg, y.neg] nofun
    return some ⟨r.neg, fun w => by
      have : Poly.top w [a, b] = t.neg.eval w :=
        eq_of_bounds fun z => by rw [Poly.top_le (by simp), ← h, Product.below_operands]
      simp only [Product.eval_neg, hr, hx, hy, Poly.top_cons, Poly.top_one, larger] at *
      grind⟩
  | _ => return none

def clampPair? : (l : Poly) → Build (Option {r : Product // ∀ w, r.eval w = l.top w})
  | [a, b] => do
    if let some r ← clamp? a b then return some r
    return (← clamp? b a).map fun ⟨r, h⟩ => ⟨r, fun w => by simp [h, Poly.top_cons, larger]; grind⟩
  | _ => return none

end Lark.Normal
