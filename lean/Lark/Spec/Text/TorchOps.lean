import Lark.Spec.Text.Basic
import Lark.Spec.Torch.Index
import Lark.Spec.Torch.Layout
import Lark.Spec.Torch.Pointwise
import Lark.Spec.Torch.Window
/-!
The text of a Torch operation: `(operation dtype…)`, with the dtype of each output. Dimensions are never
negative. `frontend/aten_ops.cpp` says which ATen op is written how.
-/
namespace Lark.Sexp
open Torch

def dtype : Sexp → Except String DType
  | atom "bool" => .ok .bool
  | atom "u8" => .ok (.int false 8)
  | atom "u16" => .ok (.int false 16)
  | atom "u32" => .ok (.int false 32)
  | atom "u64" => .ok (.int false 64)
  | s => return match ← s.ty with | .int width => .int true width | .float format => .float format

/-- An input, a Python number, a cast of an operand, or the product that an `alpha` argument asks for. -/
def operand (shapes : List Shape) : Sexp → Except String Operand
  | s@(list [atom "input", k, type]) => do
    let some shape := shapes[← k.nat]? | s.expected "one of the inputs"
    return .input (← k.nat) (← type.dtype) shape
  | list [atom "scalar", type, value] => do
    let value ← value.literal
    return { dtype := ← type.dtype, shape := [], get := fun _ => value }
  | list [atom "as", type, x] => return (← x.operand shapes).to (← type.dtype)
  | list [atom "times", a, b] => do pointwise "mul" [← a.operand shapes, ← b.operand shapes]
  | s => s.expected "an operand"

/-- `(input output kernel stride padding dilation)` for each dimension. -/
def window : Sexp → Except String Window := listOf fun s => do
  let [input, output, kernel, stride, padding, dilation] ← s.listOf nat | s.expected "a window"
  return { input, output, kernel, stride, padding, dilation }

def reducer (t : DType) : Sexp → Except String Reducer
  | atom "sum" => .ok (sum t)
  | atom "prod" => .ok (prod t)
  | atom "max" => .ok (extreme t.max)
  | atom "min" => .ok (extreme t.min)
  | s => s.expected "a reduction"

def selection (shapes : List Shape) (x : Operand) (s : Sexp) : Build Selection := do
  match s.form with
  | ("advanced", [wraps, indices]) =>
    let indices ← indices.listOf fun
      | list [dim, index] => return (← dim.nat, ← index.operand shapes)
      | s => s.expected "a dimension and its indices"
    Selection.advanced x.shape indices (← wraps.bool)
  | ("along", [dim, index]) => Selection.along x.shape (← dim.nat) (← index.operand shapes)
  | _ => (s.expected "indices" : Except ..)

/-- The operations on one main operand `x`. -/
def torchMethod (shapes : List Shape) (x : Operand) (s : Sexp) : String × List Sexp → Build (List Operand)
  | ("expand", [shape]) => return [← expand x (← shape.listOf nat)]
  | ("cat", dim :: rest) => return [(← (list rest).listOf (operand shapes)).foldl (append (← dim.nat)) x]
  | ("pad", [dims, before, after, value]) => do
    let value := (← value.operand shapes).get 0
    let amounts := (← dims.listOf nat).zip ((← before.listOf int).zip (← after.listOf int))
    return [amounts.foldl (fun x (dim, before, after) => pad value x dim before after) x]
  | ("reduce", [op, dims, keepdim]) => do
    let combine ← op.reducer x.dtype
    return [x.reduce (← dims.listOf nat) (← keepdim.bool) fun _ => combine]
  | ("argmax", [dims, keepdim]) => return [← argBest x.dtype.max x (← dims.listOf nat) (← keepdim.bool)]
  | ("argmin", [dims, keepdim]) => return [← argBest x.dtype.min x (← dims.listOf nat) (← keepdim.bool)]
  | ("scan", [op, dim]) => return [scan (← op.reducer x.dtype) x (← dim.nat)]
  | ("sort", [dim, count, descending, noTies]) => do
    sort x (← dim.nat) (← count.nat) (← descending.bool) (← noTies.bool)
  | ("matmul", [y]) => return [← matmul x (← y.operand shapes)]
  | ("read", [indices]) => return [(← indices.selection shapes x).read x]
  | ("put", [indices, values, accumulate]) => do
    let view ← indices.selection shapes x
    return [← view.write x (← expand (← values.operand shapes) view.shape).get (← accumulate.bool)]
  | ("scatter", [indices, values, accumulate]) => do
    let view ← indices.selection shapes x
    return [← view.write x ((← values.operand shapes).corner view.shape) (← accumulate.bool)]
  | ("convolution", [weight, bias, w, transposed, groups]) => do
    let bias ← if bias matches atom "none" then pure fun _ => x.dtype.ofInt 0 else pure (← bias.operand shapes).get
    return [← convolution x (← weight.operand shapes) bias (← w.window) (← transposed.bool) (← groups.nat)]
  | ("max_pool", [w]) => do maxPool x (← w.window)
  | ("average_pool", [w, countPadding, divisor]) =>
    return [averagePool x (← w.window) (← countPadding.bool) (← divisor.listOf int).head?]
  | ("expect", [values]) => do expect x (← values.listOf int).toArray; return []
  | _ => (s.expected "an operation" : Except ..)

def torchResults (shapes : List Shape) (s : Sexp) : Build (List Operand) := do
  match s.form with
  | ("pointwise", name :: operands) =>
    return [← pointwise (← name.string) (← (list operands).listOf (operand shapes))]
  | ("arange", [start, stop, step]) => return [arange (← start.int) (← stop.int) (← step.int)]
  | (name, x :: arguments) => torchMethod shapes (← x.operand shapes) s (name, arguments)
  | _ => (s.expected "an operation" : Except ..)

def torchOperator : Sexp → Except String Operator
  | list (operation :: outputs) => do
    let outputs ← outputs.mapM dtype
    return fun shapes => do
      let (results, stages) ← operation.torchResults shapes shapes.length []
      return stages ++ results.zipWith Operand.output outputs
  | s => s.expected "an operation"

end Lark.Sexp
