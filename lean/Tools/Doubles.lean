import Lark.Spec.Extended
/-! Doubles in the place of the finite numbers, so that the semantics can be run and tested. -/
namespace Lark

def ratToFloat (q : Rat) : Float :=
  let shift := 64 + q.den.log2
  (Float.ofInt ((q.num <<< shift).tdiv q.den >>> q.num.natAbs.log2)).scaleB (q.num.natAbs.log2 - shift : Int)

def floatToRat (x : Float) : Rat :=
  let (mantissa, exponent) := x.frExp
  ((mantissa.scaleB 53).toInt64.toInt : Rat) * (2 : Rat) ^ (exponent - 53)

/-- The series with positive terms, which loses no digits to cancellation. -/
def erfFloat (x : Float) : Float :=
  if x.abs > 6 then x / x.abs
  else
    let (sum, _) := (List.range 200).foldl (init := (0.0, x)) fun (sum, term) n =>
      (sum + term, term * 2 * x * x / (2 * n + 3).toFloat)
    2 / Float.sqrt (Float.acos (-1)) * Float.exp (-x * x) * sum

/-- Rounds to the nearest value of an 8-bit format, ties to even, and saturates. -/
def narrowFloat (format : Format) (x : Float) : Float :=
  let round (mantissaBits leastExponent : Int) (largest : Float) :=
    let unit := max (x.frExp.2 - 1) leastExponent - mantissaBits
    let nearest := (x.abs.scaleB (-unit) + 4503599627370496) - 4503599627370496
    (if x < 0 then -1 else 1) * min (nearest.scaleB unit) largest
  match format with
  | .e4m3 => round 3 (-6) 448
  | .e5m2 => round 2 (-14) 57344
  | .e4m3fnuz => round 3 (-7) 240
  | .e5m2fnuz => round 2 (-15) 57344
  | _ => x

def extend (x : Float) : Ext Float := if x.isNaN then .nan else if x.isInf then .inf (x < 0) else .finite x

def collapse : Ext Float → Float
  | .finite x => x
  | .inf negative => (if negative then -1 else 1) / 0
  | .nan => 0 / 0

instance : RealFunctions Float where
  ofRat := ratToFloat
  pi := Float.acos (-1)
  exp := Float.exp
  log := Float.log
  sqrt := Float.sqrt
  sin := Float.sin
  cos := Float.cos
  erf := erfFloat
  floor x := (floatToRat x).floor
  narrow := narrowFloat

end Lark
