import Tools.Refute.Replay
/-!
Inputs to try. Floats are short dyadic numbers that the tensor's dtype holds exactly, drawn in styles that
reach ties, thresholds, zeros, tiny variances and infinities. Everything is a function of the trial's number.
-/
namespace Lark.Refute

def draw (keys : List Nat) : Nat :=
  let mixed : UInt64 := keys.foldl (init := 0x9e3779b97f4a7c15) fun state key =>
    let z := (state ^^^ key.toUInt64) * 0xbf58476d1ce4e5b9
    let z := (z ^^^ (z >>> 29)) * 0x94d049bb133111eb
    z ^^^ (z >>> 32)
  (mixed >>> 8).toNat

/-- The nearest number that a format holds. -/
def representable (format : Format) (x : Float) : Float :=
  let round (fraction leastExponent : Int) (greatest : Float) :=
    let unit := max (x.frExp.2 - 1) leastExponent - fraction
    max (-greatest) (min greatest ((x.scaleB (-unit)).round.scaleB unit))
  match format with
  | .f64 => x
  | .f32 => round 23 (-126) (Float.scaleB 16777215 104)
  | .f16 => round 10 (-14) 65504
  | .bf16 => round 7 (-126) (Float.scaleB 255 120)
  | _ => narrowFloat format x

def styles : Nat := 16

def styled (style : Nat) (literals : Array Float) (random shared : Nat) : Float :=
  let plain := (random % 129).toFloat / 32 - 2
  let literal := literals.getD (random / 8 % literals.size) 1 * if random % 2 = 0 then 1 else -1
  match style with
  | 0 => plain
  | 1 => plain.abs + 0.25
  | 2 => (random % 4).toFloat - 1
  | 3 => 0
  | 4 => literal
  | 5 => plain * 8
  | 6 => plain / 512
  | 7 => -plain.abs - 0.25
  | 8 => 1
  | 9 => (shared % 17).toFloat / 4 - 2
  | 10 => 1 + plain / 64
  | 11 => if random / 1024 % 8 = 0 then plain else 0
  | 12 => plain.scaleB (-(shared % 48 : Nat))
  | 13 => plain.scaleB (shared % 12 : Nat)
  | 14 => literal * (1 + plain / 16)
  | _ => (random % 17).toFloat / 2 - 4

/-- The allowed number nearest to `x`, as far as a few tries find one. -/
def allowed (r : Floats) (format : Format) (x : Float) : Float :=
  let x := representable format x
  if r.low.isNone && r.high.isNone || allowsFloat r x then x
  else
    let (low, high) := (r.low.map ratToFloat, r.high.map ratToFloat)
    let inward := match low, high with
      | some low, some high => [low + (high - low) * (x.abs - x.abs.floor), (low + high) / 2, low, high]
      | some low, none => [low + (low - x), low + low.abs + 1]
      | none, high => high.elim [] fun high => [high - (x - high), high - high.abs - 1]
    ((inward.map (representable format)).find? (allowsFloat r)).getD x

def formatOf (a : Allocation) : Format := match a.ty with | .float format => format | .int _ => .f32

def nearest (p : Problem) (x : Float) (alloc : Nat) : Float :=
  match p.allocations[alloc]? with
  | some a@{ contents := .floats r, .. } => allowed r (formatOf a) x
  | _ => x

/-- The first trials give every tensor the same style, and later ones mix them. -/
def sample (p : Problem) (literals : Array Float) (trial alloc i : Nat) : Float :=
  match p.allocations[alloc]? with
  | some a@{ contents := .floats r, .. } =>
    let pick := draw [1, trial, alloc]
    let style := if trial < styles then trial else if pick % 4 = 0 then 0 else pick / 4 % styles
    let random := draw [2, trial, alloc, i]
    if !r.also.isEmpty ∧ random / 65536 % 3 < trial % 4 then collapse (.number (r.also.getD (random % r.also.length) .nan))
    else allowed r (formatOf a) (styled style literals random (draw [3, trial]))
  | _ => 0

def densePoint (p : Problem) (value : Nat → Nat → Float) : Point :=
  let fills := p.allocations.mapIdx fun alloc _ => nearest p 0 alloc
  { fill := (fills.getD · 0)
    values := p.allocations.zipIdx.foldl (init := {}) fun values (a, alloc) =>
      if a.contents matches .floats _ then (List.range a.count).foldl (fun values i => values.insert (alloc, i) (value alloc i)) values
      else values }

/-- Integers that favour the ends of their range and the padding. They may miss a premise. -/
def sampleIndices (r : Indices) (count trial alloc : Nat) : Array Int :=
  let span := (r.high - r.low).toNat
  let pick (i : Nat) := draw [4, trial, alloc, i]
  let spread (i : Nat) : Nat := match trial % 4 with
    | 0 => span - 1 - i
    | 1 => if pick i % 2 = 0 then 0 else span - 1
    | 2 => i
    | _ => pick i / 2
  let (values, _) := (List.range count).foldl (init := (#[], ({} : Std.HashSet Nat))) fun (values, used) i =>
    let start := spread i % span
    let v := if r.distinct then (start + ((List.range (i + 1)).find? fun k => !used.contains ((start + k) % span)).getD 0) % span else start
    (values.push (r.low + v), used.insert v)
  let values := if r.sorted then values.qsort (· < ·) else values
  values.mapIdx fun i v => if pick i / 1024 % 3 = 0 ∧ trial % 2 = 1 then r.padding.getD v else v

/-- A smallest part of `items` that still passes `test`, as far as `budget` tests find one. -/
def shrink {α : Type} (test : Array α → Bool) (items : Array α) (budget : Nat) : Array α := Id.run do
  let mut (items, chunk, start) := (items, items.size, 0)
  for _ in [0:budget] do
    if items.size ≤ start then
      if chunk ≤ 1 ∨ items.isEmpty then break
      (chunk, start) := ((chunk + 1) / 2, 0)
    let rest := items.extract 0 start ++ items.extract (start + chunk) items.size
    if test rest then items := rest else start := start + chunk
  return items

end Lark.Refute
