import Lark.Spec.Memory
/-!
The machine that every language runs on. A process is one program of a grid, seen as the accesses that
it makes. The semantics runs the processes one after another, and asks that their accesses do not race;
`Lark.any_schedule` shows that this one order then stands for all.
-/
namespace Lark

/-- Names one access within a process: the memory operation's serial number, and the lane. -/
abbrev AccessId := Nat × Nat

/-- Where an access stands in its process. -/
structure Origin where
  loc : Loc
  /-- The number of barriers passed. -/
  phase : Nat
  /-- Accesses with the same shape and lane are made by the same thread. -/
  shape : List Nat
  id : AccessId
  /-- The loads that this access has to wait for, because it uses what they return. -/
  after : AccessId → Bool

/-- Whether an earlier access of a process happens before a later one. -/
def Origin.before (a b : Origin) : Bool :=
  a.phase < b.phase || (a.id.2 = b.id.2 && a.shape = b.shape) || b.after a.id

structure Event (V : Type) extends Access V where
  origin : Origin

inductive Proc (V α : Type)
  | done (result : α)
  | fail (fault : Fault)
  /-- `next` gets the value that a read returns, and poison after any other access. -/
  | access (event : Event V) (next : V → Proc V α)
  /-- Fails with `fault` unless `condition` is a nonzero integer. -/
  | require (condition : V) (fault : Fault) (next : Unit → Proc V α)

namespace Proc
variable {V α β : Type}

def bind (p : Proc V α) (f : α → Proc V β) : Proc V β :=
  match p with
  | done a => f a
  | fail fault => fail fault
  | access e next => access e fun v => (next v).bind f
  | require c fault next => require c fault fun u => (next u).bind f

instance : Monad (Proc V) := { pure := done, bind := bind }

def lift : Except Fault α → Proc V α
  | .ok a => done a
  | .error fault => fail fault

/-- Runs `step` for `count` indices from `i` on. -/
def iterate (step : Nat → α → Proc V α) : (count i : Nat) → α → Proc V α
  | 0, _, a => done a
  | count + 1, i, a => (step i a).bind (iterate step count (i + 1))

/-- Runs `lane 0`, …, `lane (count - 1)`, and gives their results in order. -/
def lanes (count : Nat) (lane : Nat → Proc V V) : Proc V (List V) :=
  (iterate (fun i values => (lane i).bind fun v => done (v :: values)) count 0 []).bind
    fun values => done values.reverse

end Proc

variable {V : Type} (D : Domain V)

def Memory.answer (m : Memory V) (x : Access V) : V :=
  match x.action with
  | .read => m.load D x.cell
  | _ => D.word .poison

def Memory.after (m : Memory V) (log : List (Event V)) : Memory V :=
  log.foldl (fun m e => m.apply D e.toAccess) m

def Domain.IsTrue (v : V) : Prop := ∃ n, D.known v = .int n ∧ n ≠ 0

/-- Alone, from memory `m`, the process ends without a fault and makes the accesses `log`. -/
inductive Proc.Runs : Proc V Unit → Memory V → List (Event V) → Prop
  | done {m} : Runs (.done ()) m []
  | access {e next m log} : Runs (next (m.answer D e.toAccess)) (m.apply D e.toAccess) log →
    Runs (.access e next) m (e :: log)
  | require {c fault next m log} : D.IsTrue c → Runs (next ()) m log → Runs (.require c fault next) m log

/-- The processes run one after another, and make the accesses `logs`. -/
inductive InOrder : List (Proc V Unit) → Memory V → List (List (Event V)) → Prop
  | nil {m} : InOrder [] m []
  | cons {p ps m log logs} : p.Runs D m log → InOrder ps (m.after D log) logs →
    InOrder (p :: ps) m (log :: logs)

/-- Nothing orders the accesses of two processes. Inside one, `Origin.before` does. -/
structure RaceFree (logs : List (List (Event V))) : Prop where
  within : ∀ log ∈ logs, log.Pairwise fun a b => a.origin.before b.origin ∨ a.Commute b.toAccess
  between : logs.Pairwise fun l₁ l₂ => ∀ a ∈ l₁, ∀ b ∈ l₂, a.Commute b.toAccess

/-- A grid of processes takes memory `m` to `m'`, with no fault and no race. -/
def GridRuns (ps : List (Proc V Unit)) (m m' : Memory V) : Prop :=
  ∃ logs, InOrder D ps m logs ∧ RaceFree logs ∧ m' = m.after D logs.flatten

/-- The allocations: their sizes in bytes, and their names for messages. -/
structure Layout where
  sizes : Nat → Nat
  names : Nat → String

/-- The cell at a pointer, if it is aligned and inside its allocation. -/
def Layout.locate (layout : Layout) (alloc : Nat) (offset : Int) (ty : Ty) (loc : Loc) (lane : Nat) (verb : String) :
    Except Fault Cell :=
  if offset < 0 ∨ layout.sizes alloc < offset.toNat + ty.size then
    .error { kind := .outOfBounds, loc, stray := some ⟨alloc, offset, ty.size, lane, verb⟩
             message := s!"lane {lane} {verb} element {offset / ty.size} of {layout.names alloc}, \
               which has {layout.sizes alloc / ty.size}" }
  else if offset.toNat % ty.size ≠ 0 then
    .error { kind := .misaligned, loc, stray := some ⟨alloc, offset, ty.size, lane, verb⟩
             message := s!"lane {lane} {verb} {ty.size} bytes at byte {offset} of {layout.names alloc}" }
  else .ok { alloc, offset := offset.toNat, ty }

/-- One lane's access through a pointer. -/
def Proc.touch (layout : Layout) (alloc : Nat) (offset : Int) (ty : Ty) (action : Action V)
    (origin : Origin) : Proc V V :=
  (Proc.lift (layout.locate alloc offset ty origin.loc origin.id.2 action.verb)).bind fun cell =>
    .access { cell, action, origin } .done

end Lark
