import Lark.Check.Simulation.Basic
import Lark.Machine.Frame
/-! Loads and stores commute with a map between domains. -/
namespace Lark
variable {V W : Type} {D : Domain V} {E : Domain W} {h : V → W}

variable (h) in
def Fragment.map (f : Fragment V) : Fragment W := { f with value := h f.value }

variable (h) in
def Memory.map (m : Memory V) : Memory W := fun a => (m a).map h

theorem Fragment.continuedBy_map (f : Fragment V) (rest : List (Fragment V)) :
    (f.map h).continuedBy (rest.map (map h)) = f.continuedBy rest := by
  induction rest generalizing f with
  | nil => rfl
  | cons g rest ih => simp only [List.map_cons, continuedBy, ih]; rfl

@[simp] theorem Access.isRead_map (x : Access V) : (x.map h).isRead = x.isRead := by
  obtain ⟨_, action⟩ := x
  cases action <;> rfl

theorem effects_of_refines {log : List (Event V)} {log'} (r : Each (Event.Refines h) log log') :
    effects log' = (effects log).map (·.map h) := by
  simp [effects, r.map_eq (f := fun e => e.toAccess.map h) fun _ _ r => r.access, List.filter_map, Function.comp_def]

namespace Domain.Hom
variable (H : D.Hom E h)
include H

theorem slice (want index n size v) : h (Lark.slice D want index n size v) = Lark.slice E want index n size (h v) := by
  induction n generalizing size v with
  | zero => rfl
  | succ n ih => simp only [Lark.slice, apply_ite h, ih, H.unary]

theorem assemble (n) (bytes : List (Fragment V)) :
    h (Lark.assemble D n bytes) = Lark.assemble E n (bytes.map (.map h)) := by
  induction n generalizing bytes with
  | zero => simp [Lark.assemble, H.word]
  | succ n ih =>
    cases bytes with
    | nil => simp [Lark.assemble, H.word]
    | cons f rest =>
      simp only [Lark.assemble, List.map_cons, Fragment.continuedBy_map, apply_ite h, H.binary, ih, H.word, H.slice,
        List.map_take, List.map_drop, List.length_map]
      obtain ⟨_, ty, _, _⟩ := f
      cases ty <;> simp only [H.unary] <;> rfl

theorem decode (ty) (bytes : List (Fragment V)) :
    h (Lark.decode D ty bytes) = Lark.decode E ty (bytes.map (.map h)) := by
  cases bytes with
  | nil => exact H.word _
  | cons f rest =>
    simp only [Lark.decode, List.map_cons, Fragment.continuedBy_map, apply_ite h]
    cases ty <;> simp only [H.unary, H.assemble] <;> rfl

theorem memory_load (m : Memory V) (c) : (m.map h).load E c = h (m.load D c) := by
  simp only [Memory.load, H.decode, List.map_map]; rfl

theorem answer (m : Memory V) (x : Access V) : (m.map h).answer E (x.map h) = h (m.answer D x) := by
  obtain ⟨_, action⟩ := x
  cases action <;> simp [Memory.answer, Access.map, Action.map, H.memory_load, H.word]

theorem atomic (op : Atomic) (ty a b) : h (op.apply D ty a b) = op.apply E ty (h a) (h b) := by
  simp only [Atomic.apply]
  split <;> simp [H.binary, H.unary]

theorem apply (m : Memory V) (x : Access V) : (m.map h).apply E (x.map h) = (m.apply D x).map h := by
  obtain ⟨cell, action⟩ := x
  funext a
  by_cases c : cell.Covers a <;> simp only [Memory.apply, Memory.map, Access.map, c, if_true, if_false]
  cases action <;> try rfl
  by_cases t : (m a).ty = cell.ty <;> simp [Access.update, Action.map, Fragment.map, t, H.atomic, H.word]

theorem applyAll (m : Memory V) (xs : List (Access V)) :
    (m.map h).applyAll E (xs.map (·.map h)) = (m.applyAll D xs).map h := by
  induction xs generalizing m with
  | nil => rfl
  | cons x xs ih => simpa [Memory.applyAll, H.apply] using ih (m.apply D x)

theorem after (m : Memory V) {log log'} (r : Each (Event.Refines h) log log') :
    (m.map h).after E log' = (m.after D log).map h := by
  simp only [Memory.after_eq_applyAll, effects_of_refines r, H.applyAll]

theorem initial (allocations floats indices) :
    (Memory.initial D allocations floats indices).map h =
      .initial E allocations (fun a i => h (floats a i)) indices := by
  funext a
  simp only [Memory.map, Memory.initial, Fragment.map]
  repeat' split
  all_goals simp [H.word, H.number]

end Domain.Hom
end Lark
