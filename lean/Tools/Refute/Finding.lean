import Std.Data.HashMap
import Lark.Spec.Task
import Tools.Json
import Tools.Refute.Traced
/-! A replayed failure with its witness, and their JSON. -/
namespace Lark.Refute

/-- Values for the open floats that matter, by allocation and element. The others hold `fill`. -/
structure Point where
  fill : Nat → Float
  values : Std.HashMap (Nat × Nat) Float := {}

def Point.get (p : Point) (alloc i : Nat) : Float := p.values.getD (alloc, i) (p.fill alloc)

structure Choice where
  /-- With `none` every open float is unknown, so a failure holds for all of them. -/
  floats : Option Point
  indices : Std.HashMap Nat (Array Int)

/-- One lane's part in a failure. For threads, `program` is the block and `lane` the thread's number in it. -/
structure Participant where
  step : Nat
  program : Nat
  lane : Nat
  verb : String
  loc : Loc

structure Finding where
  kind : String
  loc : Loc
  message : String
  /-- An allocation and an element, which may be out of its range. -/
  place : Option (Nat × Int) := none
  /-- The visible cell that ends up wrong. -/
  cell : Option Cell := none
  /-- False if it is wrong as part of an argument, even if an output shares it. -/
  returned : Bool := true
  accesses : List Participant := []
  source : Option Source := none
  /-- Further texts of the witness, by key. -/
  details : List (String × String) := []

/-- Ten significant digits at most, with no trailing zeros. -/
def showFloat (x : Float) : String :=
  if x.isNaN then "nan" else if x.isInf then (if x < 0 then "-inf" else "inf") else if x == 0 then "0"
  else
    let exponent := (x.abs * (1 + 1e-10)).log10.floor.toInt64.toInt
    let digits := toString ((floatToRat x.abs * (10 : Rat) ^ (9 - exponent) + 1 / 2).floor)
    let trim (s : String) := ((s.dropEndWhile '0').dropEndWhile '.').toString
    let point (whole : Nat) (digits : String) := trim s!"{digits.take whole}.{digits.drop whole}"
    (if x < 0 then "-" else "") ++
      if exponent < -4 ∨ 9 < exponent then s!"{point 1 digits}e{exponent}"
      else if exponent < 0 then point 1 ("".pushn '0' exponent.natAbs ++ digits) else point (exponent.toNat + 1) digits

/-- A JSON number that reads back as exactly this double. -/
def floatJson (x : Float) : String :=
  if !x.isFinite then Json.string (showFloat x)
  else
    let q := floatToRat x
    let places := q.den.log2
    if places = 0 then toString q.num else s!"{q.num * 5 ^ places}e-{places}"

/-- The coordinates at which a view holds a cell. -/
def coordinatesIn (v : View) (c : Cell) : Option (List Nat) :=
  let widest := v.strides.zipIdx.mergeSort (·.1 ≥ ·.1)
  let found := widest.foldl (init := (c.offset / v.ty.size - v.offset, v.shape.map fun _ => 0)) fun (rest, at_) (stride, d) =>
    let n := min (rest / stride) (v.shape.getD d 1 - 1)
    (rest - n * stride, at_.set d n)
  if 0 < v.shape.size ∧ v.cell (v.shape.ravel found.2) = c then found.2 else none

def outputIndex (p : Problem) (c : Cell) : Option (Nat × List Nat) :=
  p.program.outputs.zipIdx.findSome? fun (v, k) => (coordinatesIn v c).map (k, ·)

def nameOf (p : Problem) (alloc : Nat) : String := (Layout.of p.allocations).names alloc

def gridPosition (p : Problem) (step program : Nat) : List Nat :=
  match p.program.steps[step]? with
  | some (.launch l) => (Shape.unravel l.grid.reverse program).reverse
  | some (.threads l) => Threads.coordinates l.grid program
  | _ => [0, 0, 0]

def threadPosition (p : Problem) (a : Participant) : List (String × String) :=
  match p.program.steps[a.step]? with
  | some (.threads l) => [("thread", toString (Threads.coordinates l.block a.lane))]
  | _ => []

def Choice.toJson (choice : Choice) (p : Problem) : String :=
  Json.array <| p.allocations.toList.zipIdx.filterMap fun (a, alloc) => do
    let (fill, values) ← match a.contents with
      | .floats _ => choice.floats.map fun point => (floatJson (point.fill alloc),
        ((point.values.toList.filter (·.1.1 = alloc)).mergeSort (·.1.2 ≤ ·.1.2)).map fun ((_, i), x) => s!"[{i}, {floatJson x}]")
      | .indices r =>
        let values := choice.indices.getD alloc r.sample
        let fill := values.back?.getD 0
        some (toString fill, (values.toList.zipIdx.filter (·.1 ≠ fill)).map fun (v, i) => s!"[{i}, {v}]")
      | _ => none
    Json.object [("allocation", toString alloc), ("buffer", Json.string a.name), ("fill", fill), ("values", Json.array values)]

/-- How many elements the allocation has; of a variable, one copy. A variable with no element type has no number. -/
def Finding.extent (f : Finding) (p : Problem) (alloc : Nat) : Option Nat := do
  let a ← p.allocations[alloc]?
  let some (.threads l) := f.accesses.head?.bind (p.program.steps[·.step]?) | some a.count
  match l.home alloc with
  | .global => some a.count
  | .shared bytes | .local _ bytes => if a.ty = .int 8 then none else some (bytes / a.ty.size)

def Finding.toJson (f : Finding) (p : Problem) (choice : Choice) : String :=
  let place := f.place.elim [] fun (alloc, element) =>
    [("buffer", Json.string (nameOf p alloc)), ("allocation", toString alloc), ("element", toString element)] ++
      (f.extent p alloc).elim [] fun count => [("extent", toString count)]
  let index := ((f.cell.filter fun _ => f.returned).bind (outputIndex p)).elim [] fun (k, index) => [("output", toString k), ("index", toString index)]
  let accesses := f.accesses.map fun a => Json.object <|
    [("step", toString a.step), ("program", toString (gridPosition p a.step a.program)), ("lane", toString a.lane),
      ("action", Json.string a.verb)] ++ threadPosition p a ++ Json.place a.loc
  let source := f.source.elim [] fun s => [("origin", Json.object (("what", Json.string s.what) :: Json.place s.loc))]
  let witness := place ++ index ++ [("accesses", Json.array accesses)] ++ source ++
    f.details.map (fun (key, text) => (key, Json.string text)) ++ [("inputs", choice.toJson p)]
  Json.object (("kind", Json.string f.kind) :: Json.place f.loc ++
    [("message", Json.string f.message), ("witness", Json.object witness)])

end Lark.Refute
