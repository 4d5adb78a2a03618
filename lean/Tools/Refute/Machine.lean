import Lark.Check.Races
import Lark.Check.Store
import Tools.Refute.Finding
/-! Runs a task's steps on concrete values, and stops at the first fault or race that is certain. -/
namespace Lark.Refute

inductive Stop
  | found (finding : Finding)
  /-- The run cannot go on, and has shown nothing. -/
  | unsure (reason : String)

/-- An access, with its step and program. -/
structure Site where
  step : Nat
  program : Nat
  event : Event Traced

def Site.participant (s : Site) : Participant :=
  { s with lane := s.event.origin.id.2, verb := s.event.action.verb, loc := s.event.origin.loc }

def placeOf (c : Cell) : Nat × Int := (c.alloc, c.offset / c.ty.size)

def startStore (p : Problem) (choice : Choice) : Store Traced :=
  let indices := p.allocations.mapIdx fun alloc a =>
    match a.contents with | .indices r => choice.indices.getD alloc r.sample | _ => #[]
  { base := .initial domain p.allocations
      (fun alloc i => { value := choice.floats.map fun point => .float (.point (point.get alloc i)) })
      fun alloc i => (indices.getD alloc #[]).getD i 0 }

def stopAt (step program : Nat) (fault : Fault) : Stop :=
  match Json.obligation fault.kind with
  | none => .unsure s!"{fault.message} ({fault.loc.file}:{fault.loc.line})"
  | some kind => .found
    { kind, loc := fault.loc, message := fault.message, place := fault.stray.map fun s => (s.alloc, s.offset / s.size)
      accesses := [{ step, program, loc := fault.loc, lane := fault.stray.elim 0 (·.lane), verb := fault.stray.elim "runs" (·.verb) }] }

variable (D : Domain Traced) (layout : Layout)

/-- As `Proc.execute`, but a read of unwritten memory is remembered in the poison that it gives. -/
def runProcess (step program : Nat) : Proc Traced Unit → Store Traced → Array Site → Except Stop (Store Traced × Array Site)
  | .done _, store, sites => .ok (store, sites)
  | .fail fault, _, _ => .error (stopAt step program fault)
  | .access event next, store, sites =>
    let answer := match Memory.answer D store.get event.toAccess, event.action with
      | { value := some (.word .poison), source := none }, .read =>
        { value := some .poison, source := some ⟨s!"reads {layout.describe event.cell}, which nothing has written", event.origin.loc⟩ }
      | answer, _ => answer
    runProcess step program (next answer) (store.apply D event.toAccess) (sites.push { step, program, event })
  | .require c fault next, store, sites =>
    match D.known c with
    | .int n => if n = 0 then .error (stopAt step program fault) else runProcess step program (next ()) store sites
    | k => .error (stopAt step program (k.fault "a condition" fault.loc))

def differ (a b : Traced) : Bool :=
  match a.value, b.value with
  | some (.float x), some (.float y) => x.apart y
  | some (.word v), some (.word w) => v ≠ w
  | some (.word .poison), some (.float _) | some (.float _), some (.word .poison) => true
  | _, _ => false

/-- Stores race only if their values certainly differ, and atomics never race with each other. -/
def races (a b : Site) : Bool :=
  !a.event.cell.apart b.event.cell &&
  (match a.event.action, b.event.action with
    | .read, .read | .accumulate .., .accumulate .. => false
    | .write v, .write w => a.event.cell = b.event.cell && differ v w
    | _, _ => true) &&
  !(a.program = b.program && a.event.origin.before b.event.origin)

def findRace (sites : Array Site) : Except Stop Unit :=
  let written : Std.HashSet Nat := sites.foldl (fun set s => if s.event.isRead then set else set.insert s.event.cell.alloc) {}
  match findClash (fun s => ⟨s.event.cell.alloc, s.event.cell.offset / 8⟩) (!races · ·)
    (sites.filter (written.contains ·.event.cell.alloc)).toList {} with
  | none => .ok ()
  | some (a, b) => .error <| .found
    { kind := "data-race", loc := b.event.origin.loc, place := placeOf b.event.cell, accesses := [a.participant, b.participant]
      message := s!"on {layout.describe b.event.cell}, " ++
        if a.program ≠ b.program then "nothing orders two programs of a grid"
        else if a.event.origin.id.1 = b.event.origin.id.1 then "two lanes of one store write different values"
        else "no barrier or data dependence orders the two accesses, and their tile positions differ" }

structure State where
  store : Store Traced
  /-- The accesses that changed memory, in order. -/
  writes : Array Site := #[]

def runStep (index : Nat) (process : Nat → Proc Traced Unit) (programs : List Nat) : State → Except Stop State
  | { store, writes } => do
    let (store, sites) ← programs.foldlM (init := (store, #[])) fun (store, sites) program =>
      runProcess D layout index program (process program) store sites
    findRace layout sites
    return { store, writes := writes ++ sites.filter (!·.event.isRead) }

def runAll (steps : List Step) (store : Store Traced) : Except Stop State :=
  steps.zipIdx.foldlM (init := { store }) fun state (step, index) =>
    runStep D layout index (step.process D layout) (List.range step.count) state

def State.load (state : State) (c : Cell) : Traced := Memory.load domain state.store.get c

end Lark.Refute
