import Lark.Check.Claim
import Lark.Check.Segments.Footprint
import Lark.Check.Segments.Writes
import Lark.Spec.Text.Task
/-!
A segment: some code of a task with its contract, checkable alone. It holds the task's own lines, so a
plan is matched to its task by comparing text.
-/
namespace Lark

/-- A piece of one launch's grid. -/
structure Part where
  first : Nat
  count : Nat
  reads : Footprint
  writes : Footprint
  /-- The visible cells that this piece answers for, if it finishes the task. -/
  duty : Footprint
  deriving Inhabited

inductive Promise
  /-- The code makes exactly these writes (see `Writes`). -/
  | leaves (writes : String)
  /-- After the code, the task's claim holds. -/
  | finishes (claim : String)
  deriving DecidableEq, Inhabited

structure Segment where
  memory : String
  /-- What the earlier segments leave. -/
  given : List String
  code : List String
  part : Option Part
  promise : Promise
  deriving Inhabited

def orDefault {α : Type} (fallback : α) : Except String α → α
  | .ok a => a
  | .error _ => fallback

/-! The plan's check makes sure that these lines can be read. -/
def allocationsOf (line : String) : Array Allocation := orDefault #[] (Text.allocations line)
def claimOf (line : String) : List View × Option Reference :=
  let claim := orDefault ([], none, none) (Text.claim line)
  (claim.1, claim.2.1)
def stepOf (line : String) : Step :=
  orDefault (.host ⟨"", {}, fun _ => .error "an unreadable step", [], []⟩) (Sexp.parse line >>= Sexp.step)

def startOf (memory : String) (given : List String) : Store Term :=
  (initialStore (allocationsOf memory)).applyAll Term.domain (given.flatMap Writes.decode)

deriving instance DecidableEq for Action, Access

def Part.allows (part : Part) (e : Event Term) : Bool := (if e.isRead then part.reads else part.writes).covers e.cell

def brokenContract (message : String) : Fault := { kind := .unsupported, message := s!"the segment {message}" }

namespace Segment

def owes (s : Segment) (c : Cell) : Bool := s.part.all (·.duty.covers c)

def run (s : Segment) : Except Fault Trace :=
  let layout := .of (allocationsOf s.memory)
  match s.part, s.code with
  | none, code => runSteps layout (code.map stepOf) (startOf s.memory s.given)
  | some part, [line] => do
    let trace ← runPrograms layout (stepOf line) part.first part.count (startOf s.memory s.given)
    if trace.events.all part.allows then return trace else .error (brokenContract "leaves its footprint")
  | some _, _ => .error (brokenContract "cuts more than one launch")

/-- Gives the assumptions that the segment rests on. -/
def check (s : Segment) : Except Fault (List String) := do
  let trace ← s.run
  match s.promise with
  | .leaves writes =>
    let shared := ShareCommon.shareCommon' (effects trace.events, Writes.decode writes)
    if shared.1 = shared.2 then return trace.assumptions else .error (brokenContract "does not leave what it promises")
  | .finishes claim =>
    let claim := claimOf claim
    return trace.assumptions ++ (← checkClaim (allocationsOf s.memory) claim.1 claim.2 s.owes trace)

end Segment
end Lark
