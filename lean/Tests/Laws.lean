import Lark.Spec.Laws
import Tools.Doubles
/-!
Tests the arithmetic that proofs rest on against the machine's: each law of `Reals` on seeded doubles,
and each table of `Ext` against IEEE 754.
-/
namespace Tests.Laws
open Lark RealFunctions

/-- Seeded doubles of both signs, from about 2⁻¹⁰ to 32 in size, after some round ones. -/
def samples : List Float :=
  let next (state : UInt64) := state * 6364136223846793005 + 1442695040888963407
  let drawn := (List.range 200).foldl (init := ((2611 : UInt64), [])) fun (state, xs) _ =>
    let uniform := (state >>> 11).toFloat.scaleB (-52) - 1
    (next state, uniform.scaleB (5 - (next state >>> 60).toNat) :: xs)
  [0, 1, -1, 0.5, -0.5, 1.5, -1.5, 2.5, -2.5, 2, -3] ++ drawn.2

def close (x y : Float) : Bool := (x - y).abs ≤ 1e-13 * (x.abs + y.abs)

def all (law : Float → Bool) : Bool := samples.all law

def all₂ (law : Float → Float → Bool) : Bool := all fun x => all (law x)

/-- By the name of the field of `Reals`. -/
def laws : List (String × (Unit → Bool)) := [
  ("ofRat_def", fun _ => all₂ fun x y =>
    let q := mkRat (floor (1000 * x)) (floor (1000 * y)).natAbs
    close (ofRat q) (Float.ofInt q.num / q.den.toFloat)),
  ("pi_pos", fun _ => 0 < (pi : Float)),
  ("exp_add", fun _ => all₂ fun x y => close (exp (x + y)) (exp x * exp y)),
  ("exp_pos", fun _ => all fun x => 0 < exp x),
  ("exp_lt_exp", fun _ => all₂ fun x y => x < y → exp x < exp y),
  ("exp_log", fun _ => all fun x => 0 < x → close (exp (log x)) x),
  ("sqrt_nonneg", fun _ => all fun x => 0 ≤ x → 0 ≤ sqrt x),
  ("sqrt_mul_self", fun _ => all fun x => 0 ≤ x → close (sqrt x * sqrt x) x),
  ("floor_le", fun _ => all fun x => Float.ofInt (floor x) ≤ x),
  ("lt_floor_add_one", fun _ => all fun x => x < Float.ofInt (floor x) + 1)]

/-- The fields that `Reals` declares: in its source, the first word of each line that is indented once. -/
def declaredLaws : List String :=
  ((include_str "../Lark/Spec/Laws.lean").splitOn "\n  ").tail.filterMap fun line =>
    let name := line.toList.takeWhile fun c => !c.isWhitespace
    if name.head?.any Char.isAlpha then String.ofList name else none

def infinity : Float := 1 / 0
def notANumber : Float := 0 / 0

def values : List Float := infinity :: -infinity :: notANumber :: samples.take 60

def agrees : Ext Float → Float → Bool
  | .finite x, y => y.isFinite && close x y
  | .inf negative, y => y.isInf && negative == (y < 0)
  | .nan, y => y.isNaN

def table₁ (f : Fn1) (hardware : Float → Float) (_ : Unit) : Bool :=
  values.all fun x => agrees (Ext.fn1 f (extend x)) (hardware x)

def table₂ (f : Fn2) (hardware : Float → Float → Float) (strict := false) (_ : Unit) : Bool :=
  values.all fun x => values.all fun y => agrees (Ext.fn2 strict f (extend x) (extend y)) (hardware x y)

/-- Lean has no `erf`, so this is Simpson's rule on its definition. -/
def erfByIntegral (x : Float) : Float :=
  if x.abs > 6 then (if x < 0 then -1 else 1)
  else
    let steps := 20000
    let h := x / steps.toFloat
    let weight k : Float := if k = 0 ∨ k = steps then 1 else if k % 2 = 1 then 4 else 2
    let sum := (List.range (steps + 1)).foldl (fun sum k => sum + weight k * Float.exp (-(k.toFloat * h) ^ 2)) 0
    sum * h / 3 * 2 / Float.sqrt 3.141592653589793

/-- Adding 1.5 × 2⁵² leaves no bits for a fraction, so the hardware rounds it off, ties to even. -/
def rint (x : Float) : Float := x + 6755399441055744 - 6755399441055744

/-- The matches have no default case, so a new primitive does not compile until it has a test. -/
def function₁ : Fn1 → Unit → Bool
  | .neg => table₁ .neg (-·)
  | .abs => table₁ .abs Float.abs
  | .exp => table₁ .exp Float.exp
  | .log => table₁ .log Float.log
  | .sqrt => table₁ .sqrt Float.sqrt
  | .sin => table₁ .sin Float.sin
  | .cos => table₁ .cos Float.cos
  | .erf => table₁ .erf erfByIntegral
  | .floor => table₁ .floor Float.floor
  | .rint => table₁ .rint rint
  -- The tests of the Torch casts compare the rounding itself with PyTorch's.
  | .narrow format => table₁ (.narrow format) fun x => if x.isFinite then narrow format x else x

def function₂ : Fn2 → Unit → Bool
  | .add => table₂ .add (· + ·)
  | .sub => table₂ .sub (· - ·)
  | .mul => table₂ .mul (· * ·)
  | .div => table₂ .div (· / ·)
  | .max => table₂ .max fun x y => if x ≥ y then x else if x < y then y else notANumber
  | .min => table₂ .min fun x y => if x ≤ y then x else if x > y then y else notANumber
  | .maxNum => table₂ .maxNum fun x y => if x ≥ y ∨ y.isNaN then x else y
  | .minNum => table₂ .minNum fun x y => if x ≤ y ∨ y.isNaN then x else y

def comparison (c : Comparison) (_ : Unit) : Bool :=
  values.all fun x => values.all fun y => Ext.compare c (extend x) (extend y) == match c with
    | .lt => decide (x < y)
    | .le => decide (x ≤ y)
    | .eq => x == y

def named {α : Type} [Repr α] (test : α → Unit → Bool) (items : List α) : List (String × (Unit → Bool)) :=
  items.map fun item => (s!"{repr item} follows IEEE 754", test item)

def others : List (String × (Unit → Bool)) := [
  ("every law of Reals has a case", fun _ => declaredLaws.isPerm (laws.map (·.1))),
  ("strict division differs only by a zero divisor",
    table₂ .div (fun x y => if y == 0 then notANumber else x / y) (strict := true)),
  ("conversion to an integer truncates and saturates", fun _ => (values.map (40 * ·)).all fun x =>
    Ext.toInt (-128) 127 (extend x) == x.toInt8.toInt && Ext.toInt 0 255 (extend x) == x.toUInt8.toNat),
  ("literals are the doubles that they name", fun _ =>
    agrees (.number .pi) 3.141592653589793 && agrees (.number (.inf true)) (-infinity) &&
    agrees (.number .nan) notANumber && all fun x => ratToFloat (floatToRat x) == x)]

def cases : List (String × (Unit → Bool)) :=
  laws.map (fun (name, test) => (s!"Reals.{name} holds on doubles", test)) ++
  named function₁ [.neg, .abs, .exp, .log, .sqrt, .sin, .cos, .erf, .floor, .rint, .narrow .e4m3] ++
  named function₂ [.add, .sub, .mul, .div, .max, .min, .maxNum, .minNum] ++
  named comparison [.lt, .le, .eq] ++ others

end Tests.Laws
