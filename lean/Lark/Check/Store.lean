import Std.Data.HashMap
import Lark.Spec.Task
/-! Memory as the bytes that changed, in pages of 64, and processes run against it. -/
namespace Lark
variable {V : Type} (D : Domain V)

structure Store (V : Type) where
  base : Memory V
  pages : Std.HashMap Addr (Vector (Option (Fragment V)) 64) := {}

def Addr.page (a : Addr) : Addr := { a with offset := a.offset / 64 }

namespace Store

def get (s : Store V) : Memory V := fun a =>
  match s.pages[a.page]?.bind (·[a.offset % 64]) with
  | some f => f
  | none => s.base a

def setAll : Store V → List (Addr × Fragment V) → Store V
  | s, [] => s
  | ⟨base, pages⟩, (a, f) :: rest =>
    setAll ⟨base, pages.alter a.page fun page => (page.getD (.replicate 64 none)).set (a.offset % 64) (some f)⟩ rest

def apply (s : Store V) (x : Access V) : Store V :=
  match x.action with
  | .read => s
  | _ => s.setAll (x.cell.bytes.map fun a => (a, x.update D a (s.get a)))

def applyAll (s : Store V) (xs : List (Access V)) : Store V := xs.foldl (apply D) s

end Store

/-- Conditions that running could not decide, each with the fault that it guards against. -/
abbrev Pending (V : Type) := List (V × Fault)

structure Execution (V : Type) where
  store : Store V
  /-- Each process's accesses, in order. -/
  logs : List (List (Event V))
  pending : Pending V

/-- Runs one process. `log` holds its accesses so far, last first. -/
def Proc.execute : Proc V Unit → Store V → List (Event V) → Pending V →
    Except Fault (Store V × List (Event V) × Pending V)
  | .done _, s, log, pending => .ok (s, log.reverse, pending)
  | .fail fault, _, _, _ => .error fault
  | .access e next, s, log, pending =>
    (next (Memory.answer D s.get e.toAccess)).execute (s.apply D e.toAccess) (e :: log) pending
  | .require c fault next, s, log, pending =>
    match D.known c with
    | .int n => if n = 0 then .error fault else (next ()).execute s log pending
    | .open => (next ()).execute s log ((c, fault) :: pending)
    | k => .error (k.fault "a condition" fault.loc)

/-- Runs the processes with these numbers, one after another. -/
def executeGrid (process : Nat → Proc V Unit) : List Nat → Store V → Pending V → Except Fault (Execution V)
  | [], store, pending => .ok { store, logs := [], pending }
  | i :: rest, store, pending =>
    match (process i).execute D store [] pending with
    | .error fault => .error fault
    | .ok (store, log, pending) => (executeGrid process rest store pending).map fun r => { r with logs := log :: r.logs }

end Lark
