import Lark.Spec.Text.Basic
import Lark.Spec.Triton.Ops.Hints
import Lark.Spec.Triton.Ops.Move
import Lark.Spec.Triton.Ops.Reduce
/-! The text of Triton's operations without memory effects. -/
namespace Lark.Sexp
open Triton

def combiner (s : Sexp) : Except String Op2 := do
  ((primitive (← s.string)).filter isCombiner).elim (s.expected "an associative and commutative operation") .ok

def hinted (s : Sexp) : Except String Hinted :=
  match s.form with
  | ("integers", [width]) => return .integers (← width.nat)
  | ("pointers", [size]) => return .pointers (← size.nat)
  | _ => s.expected "integers or pointers"

def tritonOperator (s : Sexp) : Except String Operator :=
  match s.form with
  -- Pointwise
  | ("select", []) => return map3 .select
  | ("fma", []) => return map3 fun a b c => a * b + c
  | ("clamp", []) => return clamp .max .min
  | ("clampnum", []) => return clamp .maxNum .minNum
  | ("absi", [width]) => return absolute (← width.nat)
  | ("addptr", [size]) => return map2 (.binary (.advance (← size.nat)))
  | ("resize", [signed, width]) => return map1 (.unary (.resize (← signed.bool) (← width.nat)))
  | ("to_float", [signed]) => return map1 (.unary (.toFloat (← signed.bool)))
  | ("to_int", [signed, width]) => return map1 (.toInteger (← signed.bool) (← width.nat))
  | ("narrow", [type]) => return map1 (.unary (.float (.narrow (← type.format))))
  | ("to_bits", [type]) => return map1 (.unary (.toBits (← type.format)))
  | ("of_bits", [type]) => return map1 (.unary (.ofBits (← type.format)))
  | ("decode", [exponent, fraction]) => return Triton.decode (← exponent.nat) (← fraction.nat)
  -- Move
  | ("range", [start, count]) => return range (← start.nat) (← count.nat)
  | ("splat", [shape]) => return splat (← shape.listOf nat)
  | ("reshape", [shape]) => return reshape (← shape.listOf nat)
  | ("broadcast", [shape]) => return broadcast (← shape.listOf nat)
  | ("trans", [order]) => return transpose (← order.listOf nat)
  | ("join", []) => return join
  | ("split", []) => return split
  | ("cat", []) => return concatenate
  | ("gather", [dim]) => return gather (← dim.nat)
  | ("block", [shape, size, checked]) => return block (← shape.listOf nat) (← size.nat) (← checked.listOf nat)
  -- Reduce
  | ("reduce", [op, dim]) => return reduce (← op.combiner) (← dim.nat)
  | ("reduce_with_index", [best, tie, never, dim]) =>
    return reduceWithIndex (← best.combiner) (← tie.combiner) (← never.literal) (← dim.nat)
  | ("ordered", []) => return requireOrdered
  | ("scan", [op, dim, reverse]) => return scan (← op.combiner) (← dim.nat) (← reverse.bool)
  | ("recurrence", [dim, reverse]) => return recurrence (← dim.nat) (← reverse.bool)
  | ("dotf", []) => return dot (.float .add) (.float .mul)
  | ("doti", []) => return dot (.int .add) (.int .mul)
  | ("histogram", [bins]) => return histogram (← bins.nat)
  -- Hints
  | ("holds", [message]) => return holds (← message.string)
  | ("contiguous", [type, lengths]) => return groups "max_contiguous" (← type.hinted) 1 (← lengths.listOf nat)
  | ("constant_groups", [type, lengths]) => return groups "max_constancy" (← type.hinted) 0 (← lengths.listOf nat)
  | ("multiple_of", [type, divisors, lengths]) =>
    return multipleOf (← type.hinted) (← divisors.listOf nat) (← lengths.listOf nat)
  | (name, []) => ((function1 name).map map1 <|> (function2 name).map map2).elim (s.expected "an operation") .ok
  | _ => s.expected "an operation"

end Lark.Sexp
