import Lark.Check.Normal.Floats
import Lark.Check.Normal.Integers
/-! The scalar operations on values, by the sorts of their operands. -/
namespace Lark.Normal
open RealFunctions

def Value.unaryPlain (A : List Test) (op : Op1) (a : Value) :
    Build {o : Outcome // ∀ w, Assumed w A → ∀ u : Bool → Val (Ext w.K), (∀ s, a.Is w (u s)) →
      o.Describes w fun s => .unary (Ext.ops w.K s) op (u s)} :=
  match op, a with
  | .float f, .float x => do
    let ⟨o, ho⟩ ← fn1 A f x
    return ⟨o, fun w a u h => by simp only [Is] at h; simp only [h]; exact ho w a⟩
  | .toInt s width, .float x => do
    let ⟨value, hv⟩ ←
      toInt (if s then -2 ^ (width - 1) else 0) (if s then 2 ^ (width - 1) - 1 else 2 ^ width - 1) width x
    return ⟨{ value }, fun w _ u h => Outcome.describes_plain.mpr fun strict => by
      rw [h strict]; cases s <;> exact hv w⟩
  | .resize s width, .int i => do
    let ⟨value, hv⟩ ← resize s width i
    return ⟨{ value }, fun w _ u h => Outcome.describes_plain.mpr fun strict => by
      obtain ⟨n, e, is⟩ := h strict
      rw [e]; exact hv w n is⟩
  | .toFloat s, .int i => do
    let ⟨x, hx⟩ ← i.toFloat s
    return ⟨.of (.finite x), fun w _ u h => Outcome.describes_plain.mpr fun strict => by
      obtain ⟨n, e, is⟩ := h strict
      simp only [e, Is, Form.eval, hx w n is]; rfl⟩
  | _, _ => return ⟨.unknown, by simp⟩

def Value.binaryPlain (A : List Test) (op : Op2) (a b : Value) :
    Build {o : Outcome // ∀ w, Assumed w A → ∀ u v : Bool → Val (Ext w.K), (∀ s, a.Is w (u s)) →
      (∀ s, b.Is w (v s)) → o.Describes w fun s => .binary (Ext.ops w.K s) op (u s) (v s)} :=
  match op, a, b with
  | .float f, .float x, .float y => do
    let ⟨o, ho⟩ ← fn2 A f x y
    return ⟨o, fun w a u v hu hv => by simp only [Is] at hu hv; simp only [hu, hv]; exact ho w a⟩
  | .compare c, .float x, .float y => do
    let ⟨T, hT⟩ ← compare A c x y
    let ⟨value, is⟩ ← boolean A T
    return ⟨{ value }, fun w a u v hu hv => Outcome.describes_plain.mpr fun s => by
      rw [hu s, hv s]; exact is w a _ (hT w a)⟩
  | .int op, .int i, .int j => do
    if same : j.width = i.width then
      let ⟨value, is⟩ ← intBinary A op i j same
      return ⟨{ value }, fun w a u v hu hv => Outcome.describes_plain.mpr fun s => by
        obtain ⟨m, em, hm⟩ := hu s
        obtain ⟨n, en, hn⟩ := hv s
        simpa only [em, en, same, Val.binary, Word.binary, if_true] using is w a m n hm hn⟩
    else return ⟨.unknown, by simp⟩
  | .fits op, .int i, .int j =>
    if small : i.staysInRange op j then
      return ⟨{ value := .word (.bool true) }, fun w _ u v hu hv => Outcome.describes_plain.mpr fun s => by
        obtain ⟨m, em, hm⟩ := hu s
        obtain ⟨n, en, hn⟩ := hv s
        simpa only [em, en, Val.binary, Word.binary, Whole.staysInRange_wrap small hm hn, decide_true]
          using Value.word_is _⟩
    else return ⟨.unknown, by simp⟩
  | _, _, _ => return ⟨.unknown, by simp⟩

open Classical in
def Value.selectPlain (A : List Test) (T : Test) (a b : Value) :
    Build {r : Value // ∀ w, Assumed w A → ∀ v, (if T.Holds w then a else b).Is w v → r.Is w v} :=
  match a, b with
  | .float (.finite x), .float (.finite y) => do
    let ⟨z, hz⟩ ← T.select A x y
    return ⟨.float (.finite z), fun w a v => by split <;> simp [hz w a, *]⟩
  | .float (.inf s), .float (.inf t) =>
    return if h : s = t then ⟨.float (.inf s), by simp [h]⟩ else ⟨.unknown, by simp⟩
  | .int i, .int j => do
    if same : j.width = i.width then
      let ⟨z, hz⟩ ← T.select A i.value j.value
      return ⟨.int ⟨i.width, min i.low j.low, max i.high j.high, z⟩, fun w a v => by
        split <;> rintro ⟨n, rfl, e, _⟩ <;>
          exact ⟨n, by simp [same], by simp [hz w a, *], by dsimp only; omega⟩⟩
    else return ⟨.unknown, by simp⟩
  | _, _ => return ⟨.unknown, by simp⟩

end Lark.Normal
