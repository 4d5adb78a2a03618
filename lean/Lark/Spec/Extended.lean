import Lark.Spec.Float
/-!
Floats as finite numbers, two infinities and NaN, with IEEE's rules for the last three and no signed
zero. Nothing here assumes a law, so the tests run these same definitions on doubles.
-/
namespace Lark

/-- The functions on finite numbers beyond arithmetic. `Lark.Spec.Laws` says what is known of them. -/
class RealFunctions (K : Type) where
  ofRat : Rat → K
  pi : K
  exp : K → K
  log : K → K
  sqrt : K → K
  sin : K → K
  cos : K → K
  erf : K → K
  floor : K → Int
  narrow : Format → K → K

inductive Ext (K : Type) | finite (x : K) | inf (negative : Bool) | nan

namespace Ext
open RealFunctions (ofRat)
variable {K : Type} [Add K] [Neg K] [Mul K] [Div K] [OfNat K 0] [LT K] [DecidableLT K] [RealFunctions K]

def number : Number → Ext K
  | .ratio q => finite (ofRat q)
  | .pi => finite RealFunctions.pi
  | .inf s => inf s
  | .nan => nan

def isNaN : Ext K → Bool
  | nan => true
  | _ => false

def lt : Ext K → Ext K → Bool
  | finite x, finite y => x < y
  | finite _, inf t => !t
  | inf s, finite _ => s
  | inf s, inf t => s && !t
  | _, _ => false

def le (a b : Ext K) : Bool := !a.isNaN && !b.isNaN && !lt b a

def neg : Ext K → Ext K
  | finite x => finite (-x)
  | inf s => inf (!s)
  | nan => nan

def add : Ext K → Ext K → Ext K
  | finite x, finite y => finite (x + y)
  | finite _, inf s | inf s, finite _ => inf s
  | inf s, inf t => if s = t then inf s else nan
  | _, _ => nan

/-- An infinity times `x`. -/
def scaleInf (negative : Bool) (x : K) : Ext K :=
  if 0 < x then inf negative else if x < 0 then inf (!negative) else nan

def mul : Ext K → Ext K → Ext K
  | finite x, finite y => finite (x * y)
  | finite x, inf s | inf s, finite x => scaleInf s x
  | inf s, inf t => inf (s != t)
  | _, _ => nan

/-- With `strict`, a division by zero gives NaN, which marks the values that come from one. -/
def div (strict : Bool) : Ext K → Ext K → Ext K
  | finite x, finite y =>
    if 0 < y ∨ y < 0 then finite (x / y) else if strict then nan else scaleInf false x
  | inf s, finite y => if 0 < y ∨ y < 0 then scaleInf s y else if strict then nan else inf s
  | finite _, inf _ => finite 0
  | _, _ => nan

def max (a b : Ext K) : Ext K := if a.isNaN || b.isNaN then nan else if lt a b then b else a

def min (a b : Ext K) : Ext K := if a.isNaN || b.isNaN then nan else if lt b a then b else a

def nearestEven (x : K) : Int :=
  let n := RealFunctions.floor (x + ofRat (1 / 2))
  if ofRat n < x + ofRat (1 / 2) ∨ n % 2 = 0 then n else n - 1

def fn1 : Fn1 → Ext K → Ext K
  | _, nan => nan
  | .neg, a => neg a
  | .abs, finite x => finite (if x < 0 then -x else x)
  | .abs, inf _ => inf false
  | .exp, finite x => finite (RealFunctions.exp x)
  | .exp, inf s => if s then finite 0 else inf false
  | .log, finite x => if 0 < x then finite (RealFunctions.log x) else if x < 0 then nan else inf true
  | .sqrt, finite x => if x < 0 then nan else finite (RealFunctions.sqrt x)
  | .log, inf s | .sqrt, inf s => if s then nan else inf false
  | .sin, finite x => finite (RealFunctions.sin x)
  | .cos, finite x => finite (RealFunctions.cos x)
  | .sin, inf _ | .cos, inf _ => nan
  | .erf, finite x => finite (RealFunctions.erf x)
  | .erf, inf s => finite (ofRat (if s then -1 else 1))
  | .floor, finite x => finite (ofRat (RealFunctions.floor x))
  | .rint, finite x => finite (ofRat (nearestEven x))
  | .narrow format, finite x => finite (RealFunctions.narrow format x)
  | .floor, inf s | .rint, inf s | .narrow _, inf s => inf s

def fn2 (strict : Bool) : Fn2 → Ext K → Ext K → Ext K
  | .add, a, b => add a b
  | .sub, a, b => add a (neg b)
  | .mul, a, b => mul a b
  | .div, a, b => div strict a b
  | .max, a, b => max a b
  | .min, a, b => min a b
  | .maxNum, a, b => if a.isNaN then b else if b.isNaN then a else max a b
  | .minNum, a, b => if a.isNaN then b else if b.isNaN then a else min a b

def compare : Comparison → Ext K → Ext K → Bool
  | .lt, a, b => lt a b
  | .le, a, b => le a b
  | .eq, a, b => le a b && le b a

def toInt (low high : Int) : Ext K → Int
  | finite x =>
    Max.max low (Min.min high (if x < 0 then -RealFunctions.floor (-x) else RealFunctions.floor x))
  | inf s => if s then low else high
  | nan => 0

variable (K) in
def ops (strict : Bool) : FloatOps (Ext K) := { number, fn1, fn2 := fn2 strict, compare, toInt }

end Ext
end Lark
