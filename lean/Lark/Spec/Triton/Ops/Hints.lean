import Lark.Spec.Axes
import Lark.Spec.Triton.Ops.Pointwise
/-!
The promises that a kernel makes to the compiler. Each is an operation with no result, which fails if the
promise is false. A hint about a tile holds one number for each dimension.
-/
namespace Lark.Triton
open Formula

/-- `assume` and `device_assert`. -/
def holds (message : String) : Operator := pointwise 1 (cell 0) (.required .falseHint message)

/-- What a hinted tile holds: integers, or pointers to elements of `size` bytes. -/
inductive Hinted | integers (width : Nat) | pointers (size : Nat)

/-- Element `i` as a 64-bit integer. A pointer gives its distance in bytes from its base. -/
def Hinted.number : Hinted → Nat → Formula
  | .integers _, i => unary (.resize true 64) (cell 0 i)
  | .pointers _, i => unary .offset (cell 0 i)

/-- Whether element `i` is `step` more than the one before it along `axis`. -/
def Hinted.follows (t : Hinted) (axis : Axis) (step : Nat) (i : Nat) : Formula :=
  if axis.position i = 0 then bool false
  else match t with
    | .integers width => equal (cell 0 i) (binary (.int .add) (cell 0 (i - axis.inner)) (int width step))
    | .pointers size => equal (t.number i) (binary (.int .add) (t.number (i - axis.inner)) (int 64 (step * size)))

/-- Requires `promise d axes i` of each element `i`, for each dimension `d` whose number says something. -/
def hint (name : String) (numbers : List Nat) (promise : Nat → List Axis → Nat → Formula) : Operator := fun shapes => do
  let shape ← commonShape 1 shapes
  if numbers.length ≠ max 1 shape.length ∨ 0 ∈ numbers then refuse shapes
  let axes := (List.range numbers.length).map shape.axis
  return ((List.range numbers.length).filter (numbers.getD · 1 ≠ 1)).map fun d =>
    { shape, element := promise d axes, role := .required .falseHint s!"{name}(…, {numbers}) is false" }

/--
`max_contiguous` (`step` is 1) and `max_constancy` (`step` is 0): along each dimension the tile falls into
groups of the given length, and within a group each element is `step` more than the last.
-/
def groups (name : String) (t : Hinted) (step : Nat) (lengths : List Nat) : Operator :=
  hint name lengths fun d axes i =>
    let axis := axes.getD d ⟨1, 1⟩
    if axis.position i % lengths.getD d 1 = 0 then bool true else t.follows axis step i

/--
`multiple_of` speaks of the first element of each contiguous group. Where `max_contiguous` gives no
`lengths`, the groups are the longest there are; and along a dimension in which no group starts at an
element, it is enough that the element is inside a group along another.
-/
def multipleOf (t : Hinted) (divisors lengths : List Nat) : Operator := fun shapes =>
  if t matches .pointers _ ∧ divisors.any (256 % · ≠ 0) then
    .error "multiple_of on a pointer, by more than is known of an allocation's alignment"
  else hint "multiple_of" divisors (fun d axes i =>
    let axis := axes.getD d ⟨1, 1⟩
    let divisible := equal (binary (.int (.rem true)) (t.number i) (int 64 (divisors.getD d 1))) (int 64 0)
    if 1 < lengths.getD d 1 then (if axis.position i % lengths.getD d 1 = 0 then divisible else bool true)
    else
      let starts := if axis.position i + 1 < axis.length then t.follows axis 1 (i + axis.inner) else bool false
      let insideAny := axes.foldl (fun any other => any.or (t.follows other 1 i)) (Formula.bool false)
      divisible.or (select starts (t.follows axis 1 i) insideAny)) shapes

end Lark.Triton
