/-! Integers of a fixed width, pointers and poison: the values that hold no float. -/
namespace Lark

inductive Word
  /-- `value` is in two's complement range; a 1-bit integer, a boolean, is 0 or 1. -/
  | int (width : Nat) (value : Int)
  /-- A byte offset from the base of an allocation. Every base is aligned to 256 bytes. -/
  | pointer (alloc : Nat) (offset : Int)
  /-- Unwritten memory, a masked load with no fill, or anything computed from one. -/
  | poison
  deriving DecidableEq, Hashable, Repr, Inhabited

/-- The `width`-bit integer that is congruent to `v`. The first case only saves the arithmetic. -/
def wrap (width : Nat) (v : Int) : Int :=
  if 32 ≤ width ∧ -2147483647 ≤ v ∧ v ≤ 2147483647 then v
  else if width = 1 then v % 2 else v.bmod (2 ^ width)

/-- The number that an integer's bits stand for, read with or without a sign. -/
def interpret (signed : Bool) (width : Nat) (v : Int) : Int :=
  if signed then (if width = 1 then -v else v) else (if v < 0 then v + 2 ^ width else v)

inductive IntOp
  | add | sub | mul | and | or | xor | shl | eq
  /-- Division rounds toward zero, and the remainder has the sign of the dividend. -/
  | div (signed : Bool) | rem (signed : Bool)
  | shr (signed : Bool) | max (signed : Bool) | min (signed : Bool) | lt (signed : Bool)
  /-- The upper half of the unsigned double-width product. -/
  | mulHigh
  deriving DecidableEq, Hashable, Repr, Inhabited

def IntOp.resultWidth : IntOp → Nat → Nat
  | .eq, _ | .lt _, _ => 1
  | _, width => width

/-- The result before it wraps. -/
def IntOp.apply (op : IntOp) (w : Nat) (a b : Int) : Int :=
  let bits (v : Int) := (interpret false w v).toNat
  match op with
  | .add => a + b
  | .sub => a - b
  | .mul => a * b
  | .and => (bits a &&& bits b : Nat)
  | .or => (bits a ||| bits b : Nat)
  | .xor => (bits a ^^^ bits b : Nat)
  | .shl => a * 2 ^ (bits b % w)
  | .shr s => interpret s w a >>> bits b
  | .div s => (interpret s w a).tdiv (interpret s w b)
  | .rem s => (interpret s w a).tmod (interpret s w b)
  | .max s => if interpret s w a < interpret s w b then b else a
  | .min s => if interpret s w b < interpret s w a then b else a
  | .eq => if a = b then 1 else 0
  | .lt s => if interpret s w a < interpret s w b then 1 else 0
  | .mulHigh => (bits a * bits b) >>> w

/-- False for a division by zero, a quotient that overflows, and a shift by the width or more. -/
def IntOp.defined (op : IntOp) (w : Nat) (a b : Int) : Bool :=
  match op with
  | .div s | .rem s => b ≠ 0 && !(s && b = -1 && a = -2 ^ (w - 1))
  | .shl | .shr _ => 0 ≤ b && b < w
  | _ => true

def Word.wrapped (width : Nat) (v : Int) : Word := .int width (wrap width v)

def Word.bool (b : Bool) : Word := .int 1 (if b then 1 else 0)

end Lark
