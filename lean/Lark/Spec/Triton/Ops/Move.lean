import Lark.Spec.Axes
import Lark.Spec.Triton.Ops.Pointwise
/-! Triton's operations that make tiles and move their elements. -/
namespace Lark.Triton
open Formula

/-- How far the coordinates `0, 1, …` along one dimension of a result move in an operand. -/
structure Walk where
  /-- The dimension's place in the result. -/
  axis : Axis
  stride : Nat

/-- The element of the operand that element `i` of the result comes from. -/
def Walk.source (walks : List Walk) (i : Nat) : Nat :=
  walks.foldl (fun sum walk => sum + walk.axis.position i * walk.stride) 0

def range (start count : Nat) : Operator := fun _ =>
  .ok [{ shape := [count], element := fun i => int 32 (start + i) }]

def splat (shape : Shape) : Operator
  | [[]] => .ok [{ shape, element := fun _ => cell 0 0 }]
  | shapes => refuse shapes

/-- Keeps the row-major order. `expand_dims` is this too. -/
def reshape (shape : Shape) : Operator := fun shapes => do
  if (← commonShape 1 shapes).size = shape.size then return [{ shape, element := cell 0 }] else refuse shapes

def broadcast (shape : Shape) : Operator := fun shapes => do
  let source ← commonShape 1 shapes
  if source.length ≠ shape.length ∨ (source.zip shape).any (fun (m, n) => m ≠ 1 ∧ m ≠ n) then refuse shapes
  let walks := ((List.range shape.length).filter (source.getD · 1 ≠ 1)).map fun d =>
    { axis := shape.axis d, stride := (source.axis d).inner : Walk }
  return [{ shape, element := fun i => cell 0 (Walk.source walks i) }]

/-- Dimension `d` of the result is dimension `order[d]` of the operand. -/
def transpose (order : List Nat) : Operator := fun shapes => do
  let source ← commonShape 1 shapes
  if !order.isPerm (List.range source.length) then refuse shapes
  let shape : Shape := order.map (source.getD · 1)
  let walks := order.mapIdx fun d from' => { axis := shape.axis d, stride := (source.axis from').inner : Walk }
  return [{ shape, element := fun i => cell 0 (Walk.source walks i) }]

def join : Operator := fun shapes =>
  return [{ shape := (← commonShape 2 shapes) ++ [2], element := fun i => cell (i % 2) (i / 2) }]

def split : Operator := fun shapes => do
  let source ← commonShape 1 shapes
  if source.getLast? ≠ some 2 then refuse shapes
  return [0, 1].map fun half => { shape := source.dropLast, element := fun i => cell 0 (2 * i + half) }

def concatenate : Operator
  | [[m], [n]] => .ok [{ shape := [m + n], element := fun i => if i < m then cell 0 i else cell 1 (i - m) }]
  | shapes => refuse shapes

def gather (dim : Nat) : Operator := fun shapes => do
  let [source, shape] := shapes | refuse shapes
  if source.length ≠ shape.length ∨ source.eraseIdx dim ≠ shape.eraseIdx dim then refuse shapes
  let (along, result) := (source.axis dim, shape.axis dim)
  let element i := withInt (cell 1 i) fun k =>
    if 0 ≤ k ∧ k < along.length then cell 0 (along.element (result.line i) k.toNat)
    else fault .outOfBounds s!"a gather of element {k} along an axis of {along.length}"
  return [{ shape, element }]

/--
A block pointer is a list of scalars: its base, and then the extents, the strides and the offsets, as
64-bit integers. This gives the tile of pointers to elements of `size` bytes, and the mask of those that
lie within the extents along the `checked` dimensions.
-/
def block (shape : Shape) (size : Nat) (checked : List Nat) : Operator := fun shapes => do
  let rank := shape.length
  if shapes ≠ List.replicate (1 + 3 * rank) [] ∨ checked.any (rank ≤ ·) then refuse shapes
  let axes := (List.range rank).map fun d => (d, shape.axis d)
  let checkedAxes := axes.filter (·.1 ∈ checked)
  let index (d : Nat) (axis : Axis) (i : Nat) :=
    binary (.int .add) (cell (1 + 2 * rank + d) 0) (int 64 (axis.position i))
  return [
    { shape, element := fun i => axes.foldl (init := cell 0 0) fun pointer (d, axis) =>
        binary (.advance size) pointer (binary (.int .mul) (index d axis i) (cell (1 + rank + d) 0)) },
    { shape, element := fun i => checkedAxes.foldl (init := bool true) fun inside (d, axis) =>
        inside.and ((less true (index d axis i) (int 64 0)).not.and (less true (index d axis i) (cell (1 + d) 0))) }]

end Lark.Triton
