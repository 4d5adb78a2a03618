import Tools.Doubles
/-!
Interval arithmetic on doubles. Each operation applies the semantics' own `Ext` operation to the ends of
its operands, and widens the result unless it is exact. The answer is `none` where the ends disagree on
an infinity, a NaN or a comparison.
-/
namespace Lark.Refute

/-- A real number between two doubles; or an infinity or NaN, with both ends equal to it. -/
structure Interval where
  low : Float
  high : Float
  deriving Inhabited

namespace Interval

def point (x : Float) : Interval := ⟨x, x⟩

def isNaN (a : Interval) : Bool := a.low.isNaN

def isPoint (a : Interval) : Bool := a.low == a.high || a.isNaN

def middle (a : Interval) : Float := if a.isPoint then a.low else a.low / 2 + a.high / 2

def ends (a : Interval) : List Float := if a.isPoint then [a.low] else [a.low, a.high]

/-- Covers the rounding of one operation, and the error of the C library's functions. -/
def around (x : Float) : Interval :=
  let slack := x.abs * 1e-14 + 1e-300
  ⟨x - slack, x + slack⟩

def ofResult (exact : Float → Bool) : Ext Float → Option Interval
  | .finite x => if !x.isFinite then none else if exact x then point x else around x
  | special => point (collapse special)

def hull : List (Option Interval) → Option Interval
  | [] => none
  | first :: rest => rest.foldl (init := first) fun a b => do
    let (a, b) := (← a, ← b)
    if a.low.isFinite && b.low.isFinite then some ⟨min a.low b.low, max a.high b.high⟩
    else if a.low == b.low || a.isNaN && b.isNaN then a else none

/-- Whether `product` is `x * y` with no rounding, by Dekker's splitting. -/
def isProduct (x y product : Float) : Bool :=
  let split (v : Float) := let high := v * 134217729 - (v * 134217729 - v); (high, v - high)
  let ((a, b), (c, d)) := (split x, split y)
  x * y == product && (x == 0 || y == 0 || product.abs > 1e-250 && a * c - product + a * d + b * c + b * d == 0)

def isSum (x y sum : Float) : Bool := sum - x == y && sum - y == x

def number : Number → Option Interval
  | .ratio q =>
    if q.num.natAbs < 9007199254740992 ∧ q.den < 9007199254740992 then
      let (num, den) := (q.num.toInt64.toFloat, q.den.toUInt64.toFloat)
      ofResult (isProduct · den num) (.finite (num / den))
    else ofResult (floatToRat · = q) (.number (.ratio q))
  | n => ofResult (fun _ => false) (.number n)

def fn1 (f : Fn1) (a : Interval) : Option Interval :=
  let value (x : Float) := ofResult (exact := fun y => match f with
      | .neg | .abs | .floor | .rint | .narrow _ => true
      | .sqrt => isProduct y y x
      | .log => x == 1
      | .exp | .sin | .cos | .erf => x == 0 || x.isInf)
    (Ext.fn1 f (extend x))
  let monotone := hull (a.ends.map value)
  match f with
  | .abs => if a.low < 0 ∧ 0 < a.high then some ⟨0, max (-a.low) a.high⟩ else monotone
  | .exp => monotone.map fun y => if y.low < 0 then ⟨0, y.high⟩ else y
  | .sin | .cos =>
    if a.isPoint then monotone else (value a.low).map fun y => ⟨y.low - (a.high - a.low), y.high + (a.high - a.low)⟩
  | _ => monotone

def fn2 (strict : Bool) (f : Fn2) (a b : Interval) : Option Interval :=
  let value (x y : Float) := ofResult (exact := fun z => match f with
      | .add => isSum x y z
      | .sub => isSum x (-y) z
      | .mul => isProduct x y z
      | .div => y.isInf || isProduct z y x
      | .max | .min | .maxNum | .minNum => true)
    (Ext.fn2 strict f (extend x) (extend y))
  if a.isPoint && b.isPoint then value a.low b.low
  else if f = .div ∧ !b.isPoint ∧ b.low ≤ 0 ∧ 0 ≤ b.high then none
  else hull (a.ends.flatMap fun x => b.ends.map (value x))

def agreed {α : Type} [BEq α] : List α → Option α
  | [] => none
  | first :: rest => if rest.all (· == first) then first else none

def apart (a b : Interval) : Bool := a.isNaN != b.isNaN || a.high < b.low || b.high < a.low

def compare (c : Comparison) (a b : Interval) : Option Bool :=
  if c = .eq ∧ !(a.isPoint && b.isPoint) then (if a.apart b then some false else none)
  else agreed (a.ends.flatMap fun x => b.ends.map fun y => Ext.compare c (extend x) (extend y))

def toInt (low high : Int) (a : Interval) : Option Int := agreed (a.ends.map (Ext.toInt low high <| extend ·))

end Interval
end Lark.Refute
