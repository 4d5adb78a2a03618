import Lark.Check.Store
import Lark.Spec.Text.Task
import Tools.Doubles
import Tools.Json
/-!
`lark-run TASK INPUTS` runs a task's program and its reference on doubles, in the canonical order and
with no race check. Line `a` of INPUTS gives the float elements of allocation `a`, as the decimal
integers that share their 64 bits. The answer lists the visible cells, outputs first: a float as
`["float", bits]`, an integer as `["int", signed value]`, anything else as `null`.
-/
open Lark

def valueJson : Val (Ext Float) → String
  | .word (.int _ v) => s!"[\"int\", {v}]"
  | .float x => s!"[\"float\", {(collapse x).toBits}]"
  | _ => "null"

def runProgram (p : Problem) (inputs : Array (Array Float)) (program : Program) : Except Fault String := do
  let D := Domain.of (Ext.ops Float false)
  let mut store : Store _ :=
    { base := .initial D p.allocations (fun a i => .float (extend ((inputs.getD a #[]).getD i 0))) fun _ _ => 0 }
  for step in program.steps do
    store := (← executeGrid D (step.process D (.of p.allocations)) (List.range step.count) store []).store
  return Json.array ((visible p.allocations program.outputs program.outputs).map fun v =>
    valueJson (Memory.load D store.get v.cell))

def main (arguments : List String) : IO UInt32 := do
  let [task, inputs] := arguments | IO.eprintln "usage: lark-run TASK INPUTS"; return 2
  let inputs := ((← IO.FS.readFile inputs).splitOn "\n").toArray.map fun line =>
    (line.splitOn " ").toArray.filterMap fun word => word.toNat?.map (Float.ofBits ·.toUInt64)
  IO.println <| match Text.problem (← IO.FS.readFile task) with
    | .error message => Json.message "error" message
    | .ok p =>
      let answer := do
        return Json.answer "ok" [("program", ← runProgram p inputs p.program),
          ("reference", ← p.reference.elim (pure "null") (runProgram p inputs ·.toProgram))]
      match answer with
      | .ok text => text
      | .error fault => Json.fault fault
  return 0
