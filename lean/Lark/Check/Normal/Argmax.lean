import Lark.Check.Normal.Extreme
/-!
An argmax is the least of `select (x j = max x) j never`. Some `x j` is the maximum, so `never` does not
matter, and every kernel picks its own. This file replaces it by one that depends only on the indices.
-/
namespace Lark.Normal
open Lean.Grind RealFunctions
variable {w : World} {D : Definitions}

/-- `hit` where `gap` is zero and `miss` elsewhere. `flag` tells which. -/
structure Candidate where
  hit : Rat
  miss : Rat
  gap : Mono
  flag : Product
  ok : ∀ w, flag.eval w = 0 ∧ gap.eval w = 0 ∨ flag.eval w = 1 ∧ gap.eval w ≠ 0

noncomputable def Candidate.eval (w : World) (c : Candidate) (miss : Rat) : w.K :=
  ofRat c.hit + ofRat (miss + -c.hit) * c.flag.eval w

def Product.candidate? (D : Definitions) (t : Product) :
    Option {c : Candidate // ∀ w, t.eval w = c.eval w c.miss} :=
  let of (hit step : Rat) (a : Atom) (e : ∀ w, t.eval w = ofRat hit + ofRat step * a.eval w) :
      Option {c : Candidate // ∀ w, t.eval w = c.eval w c.miss} :=
    match h : Normal.argOf D (.test .nonzero) a with
    | some ⟨c, gap⟩ =>
      if one : c = 1 then
        some ⟨⟨hit, hit + step, gap, .of a, fun w => by
          by_cases z : gap.eval w = 0 <;> simp [Normal.argOf_eval h w, Op.apply, one, z]⟩,
          fun w => by simp [e, Candidate.eval]; grind⟩
      else none
    | none => none
  have e (w) : t.eval w = ((t.mono.opened D).scale (.const t.coef)).eval w := by
    simp; rw [eval, CommSemiring.mul_comm]
  match h : (t.mono.opened D).scale (.const t.coef) with
  | [⟨step, [⟨a, 1⟩]⟩] => of 0 step a fun w => by rw [e, h]; simp
  | [⟨hit, []⟩, ⟨step, [⟨a, 1⟩]⟩] => of hit step a fun w => by rw [e, h]; simp
  | _ => none

theorem Poly.top_mem : {l : Poly} → l ≠ [] → ∃ t ∈ l, t.eval w = l.top w
  | [t], _ => by simp
  | s :: t :: l, _ => by
    have := top_mem (l := t :: l) nofun
    rw [top_cons, larger]; grind

/-- Whether `m` minus each of these operands is one of the gaps. -/
def gapsCover (gaps : List Mono) (m : Product) : (l : Poly) →
    Build {b : Bool // b → ∀ w, ∀ t ∈ l, t.eval w = m.eval w → ∃ g ∈ gaps, g.eval w = 0}
  | [] => return ⟨true, by simp⟩
  | t :: l => do
    let ⟨d, hd⟩ ← name [t, m.neg]
    let D ← definitions
    let T := Test.of D d .nonzero
    if h : gaps.any fun g => T.same ⟨g, .nonzero⟩ then
      let ⟨b, hb⟩ ← gapsCover gaps m l
      return ⟨b, fun yes w => List.forall_mem_cons.mpr ⟨fun e => by
        obtain ⟨g, mem, same⟩ := List.any_eq_true.mp h
        have := (Test.same_holds (w := w) same).symm.trans (Test.holds_of ..)
        simp [Test.Holds, hd, e] at this
        exact ⟨g, mem, by grind⟩, hb yes w⟩⟩
    else return ⟨false, nofun⟩

/-- Whether one of the gaps is always zero, because they are the distances to a maximum. -/
def someGapCloses (gaps : List Mono) : Build {b : Bool // b → ∀ w, ∃ g ∈ gaps, g.eval w = 0} := do
  let D ← definitions
  let terms := (gaps.headD []).flatMap fun f => (argsOf D .sum f.atom).getD []
  let level (t : Product) := ((t.mono.find? (·.atom.op = .max)).map (·.atom.hints.level)).getD 0
  let t := terms.foldl (fun s t => if level s < level t then t else s) (.const 0)
  let m := if t.coef < 0 then t.neg else t
  if h : m.operands D = [] then return ⟨false, nofun⟩ else
  let ⟨b, hb⟩ ← gapsCover gaps m (m.operands D)
  return ⟨b, fun yes w =>
    have ⟨t, mem, e⟩ := Poly.top_mem (w := w) h
    hb yes w t mem <| e.trans <| eq_of_bounds fun z => by rw [Poly.top_le h, Product.below_operands]⟩

/-- The operands as candidates and constants. -/
def candidates (D : Definitions) : (l : Poly) → Option {r : List Candidate × List Rat // ∀ w z,
    Below w l z ↔ (∀ c ∈ r.1, c.eval w c.miss ≤ z) ∧ ∀ q ∈ r.2, ofRat q ≤ z}
  | [] => some ⟨([], []), by simp⟩
  | ⟨q, []⟩ :: l => (candidates D l).map fun ⟨r, h⟩ => ⟨(r.1, q :: r.2), by simp [h]; grind⟩
  | t :: l => (t.candidate? D).bind fun ⟨c, hc⟩ =>
    (candidates D l).map fun ⟨r, h⟩ => ⟨(c :: r.1, r.2), by simp [h, hc]; grind⟩

def withMiss (miss : Rat) : (l : List Candidate) →
    Build {p : Poly // ∀ w z, Below w p z ↔ ∀ c ∈ l, c.eval w miss ≤ z}
  | [] => return ⟨[], by simp⟩
  | c :: l => do
    let ⟨t, ht⟩ ← name [.const c.hit, (Product.const (miss + -c.hit)).mul c.flag]
    let ⟨p, hp⟩ ← withMiss miss l
    return ⟨t :: p, by simp [hp, ht, Candidate.eval]⟩

/-- Operands with the same maximum, and with the canonical `never` if they are those of an argmax. -/
def dropSentinel (l : Poly) : Build {p : Poly // ∀ w z, Below w p z ↔ Below w l z} := do
  let unchanged : {p : Poly // ∀ w z, Below w p z ↔ Below w l z} := ⟨l, fun _ _ => .rfl⟩
  let some ⟨(first :: rest, constants), hl⟩ := candidates (← definitions) l | return unchanged
  let cs := first :: rest
  let least := rest.foldl (min · ·.hit) first.hit
  if h : cs.all (fun c => c.miss ≤ least ∧ least ≤ c.hit) ∧ constants.all (· ≤ least) then
    let ⟨true, closes⟩ ← someGapCloses (cs.map (·.gap)) | return unchanged
    let ⟨p, hp⟩ ← withMiss (least + -1) cs
    return ⟨p, fun w z => by
      simp only [List.all_eq_true, decide_eq_true_eq, ← @ofRat_le w.K] at h
      obtain ⟨_, mem, zero⟩ := closes rfl w
      obtain ⟨best, mem, rfl⟩ := List.mem_map.mp mem
      have value (c : Candidate) (m) : c.gap.eval w = 0 ∧ c.eval w m = ofRat c.hit ∨
          c.gap.eval w ≠ 0 ∧ c.eval w m = ofRat m := by
        rcases c.ok w with e | e <;> simp [Candidate.eval, e]; grind
      have lower : (ofRat (least + -1) : w.K) ≤ ofRat least := by simp; grind
      rw [hp, hl]
      refine ⟨fun all => ⟨fun c mem => ?_, fun q mem => ?_⟩, fun ⟨all, _⟩ c mem => ?_⟩
      all_goals
        have := all best ‹_›; have := h.1 best ‹_›
        have := value best (least + -1); have := value best best.miss
      · have := all c mem; have := h.1 c mem; have := value c (least + -1); have := value c c.miss; grind
      · have := h.2 q mem; grind
      · have := all c mem; have := h.1 c mem; have := value c (least + -1); have := value c c.miss; grind⟩
  else return unchanged

end Lark.Normal
