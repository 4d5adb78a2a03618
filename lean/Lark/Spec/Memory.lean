import Lark.Spec.Domain
/-! Memory, a function from byte addresses to typed fragments, and the accesses to it. -/
namespace Lark

/-- The type of a cell. A boolean is stored as an 8-bit integer. -/
inductive Ty | int (width : Nat) | float (format : Format)
  deriving DecidableEq, Inhabited

def Ty.size : Ty → Nat
  | .int w => if w ≤ 8 then 1 else if w ≤ 16 then 2 else if w ≤ 32 then 4 else 8
  | .float .f64 => 8
  | .float .f32 => 4
  | .float .f16 | .float .bf16 => 2
  | .float _ => 1

structure Addr where
  alloc : Nat
  offset : Nat
  deriving DecidableEq, Hashable, Inhabited

/-- `ty.size` bytes from an address. -/
structure Cell extends Addr where
  ty : Ty
  deriving DecidableEq, Inhabited

def Cell.Covers (c : Cell) (a : Addr) : Prop :=
  a.alloc = c.alloc ∧ c.offset ≤ a.offset ∧ a.offset < c.offset + c.ty.size

instance (c : Cell) (a : Addr) : Decidable (c.Covers a) := by unfold Cell.Covers; infer_instance

def Cell.bytes (c : Cell) : List Addr := (List.range c.ty.size).map fun k => ⟨c.alloc, c.offset + k⟩

/-- Byte `index` of `value`, stored as `ty`. What an atomic leaves can only be read whole. -/
structure Fragment (V : Type) where
  value : V
  ty : Ty
  index : Nat
  divisible : Bool := true
  /-- No store has covered this byte. -/
  untouched : Bool := false

abbrev Memory (V : Type) := Addr → Fragment V

variable {V : Type} (D : Domain V)

/-- Consecutive bytes of one value. Accesses are aligned, so equal types mean the same store. -/
def Fragment.continuedBy (first : Fragment V) : List (Fragment V) → Bool
  | [] => true
  | f :: rest => f.ty = first.ty && f.index = first.index + 1 && f.continuedBy rest

/-- Halves a register of `size` bytes until the `want` bytes at `index` are left. -/
def slice (want index : Nat) : (halvings size : Nat) → V → V
  | 0, _, v => v
  | n + 1, size, v =>
    if size ≤ want then v else slice want index n (size / 2) (D.unary (.half (size / 2 ≤ index % size)) v)

/-- Bytes as one integer register. -/
def assemble : (halvings : Nat) → List (Fragment V) → V
  | 0, _ | _, [] => D.word .poison
  | n + 1, f :: rest =>
    let size := rest.length + 1
    if !f.continuedBy rest then
      D.binary .pack (assemble n ((f :: rest).take (size / 2))) (assemble n ((f :: rest).drop (size / 2)))
    else if size < f.ty.size ∧ !f.divisible then D.word .poison
    else slice D size f.index 3 f.ty.size
      (match f.ty with | .float format => D.unary (.toBits format) f.value | .int _ => f.value)

/-- The value of type `ty` in these bytes: the one stored, or else their bits reinterpreted. -/
def decode (ty : Ty) : List (Fragment V) → V
  | [] => D.word .poison
  | f :: rest =>
    if f.ty = ty ∧ f.index = 0 ∧ f.continuedBy rest then f.value
    else match ty with
      | .float format => D.unary (.ofBits format) (assemble D 4 (f :: rest))
      | .int _ => assemble D 4 (f :: rest)

def Memory.load (m : Memory V) (c : Cell) : V := decode D c.ty (c.bytes.map m)

/-- The atomics whose order cannot matter, as long as their results are unused. -/
inductive Atomic | floatAdd | add | and | or | xor | max (signed : Bool) | min (signed : Bool)
  deriving DecidableEq, Inhabited

def Atomic.intOp : Atomic → Option IntOp
  | .floatAdd => none
  | .add => some .add
  | .and => some .and
  | .or => some .or
  | .xor => some .xor
  | .max s => some (.max s)
  | .min s => some (.min s)

/-- The new contents of a cell of type `ty`. Integers are combined at the cell's width. -/
def Atomic.apply (op : Atomic) (ty : Ty) (old value : V) : V :=
  let sized := D.unary (.resize true (8 * ty.size))
  match op.intOp with
  | some op => D.binary (.int op) (sized old) (sized value)
  | none => D.binary (.float .add) old value

inductive Action (V : Type) | read | write (value : V) | accumulate (op : Atomic) (value : V)

def Action.verb : Action V → String
  | .read => "reads"
  | .write _ => "writes"
  | .accumulate _ _ => "updates"

structure Access (V : Type) where
  cell : Cell
  action : Action V

/-- What an access makes of the byte at `a`, which it covers. -/
def Access.update (x : Access V) (a : Addr) (old : Fragment V) : Fragment V :=
  match x.action with
  | .read => old
  | .write value => { value, ty := x.cell.ty, index := a.offset - x.cell.offset }
  | .accumulate op value =>
    if old.ty = x.cell.ty then { old with value := op.apply D old.ty old.value value, divisible := false, untouched := false }
    else { old with value := D.word .poison, untouched := false }

def Memory.apply (m : Memory V) (x : Access V) : Memory V :=
  fun a => if x.cell.Covers a then x.update D a (m a) else m a

/-- Two accesses whose order does not matter: apart, both reads, equal stores or like atomics. -/
def Access.Commute (x y : Access V) : Prop :=
  (∀ a, ¬(x.cell.Covers a ∧ y.cell.Covers a)) ∨
  match x.action, y.action with
  | .read, .read => True
  | .write v, .write w => x.cell = y.cell ∧ v = w
  | .accumulate op _, .accumulate op' _ => x.cell = y.cell ∧ op = op'
  | _, _ => False

end Lark
