import Tools.Json
import Tools.Survey
/-! `lark-check`: checks a plan, a segment or a whole task, and answers in JSON. -/
open Lark

def verdict : Except Fault (List String) → String
  | .ok assumptions => Json.answer "ok" [("assumptions", Json.strings assumptions.eraseDups)]
  | .error fault => Json.fault fault

def orError {α : Type} (read : Except String α) (next : α → IO String) : IO String :=
  match read with
  | .ok a => next a
  | .error message => pure (Json.message "error" message)

def writePlan (task cuts : String) (folder : System.FilePath) : IO String :=
  orError (Text.problem task) fun problem => do
    if let .error fault := checkIntegersFixed problem.allocations then return Json.fault fault
    match (Text.lines cuts).mapM Survey.Cut.parse |>.map (Survey.plan task) with
    | .error reason | .ok (.rejected reason) => return Json.message "rejected" reason
    | .ok (.failed fault) => return Json.fault fault
    | .ok (.planned plan) =>
      IO.FS.createDirAll folder
      let paths ← plan.flatten.zipIdx.mapM fun (text, i) => do
        let path := folder / s!"segment-{i}.lark"
        IO.FS.writeFile path text
        return path.toString
      return Json.answer "ok" [("segments", Json.strings paths)]

def main (arguments : List String) : IO UInt32 := do
  let read (path : String) := IO.FS.readFile path
  IO.println <| ← match arguments with
    | ["plan", task, cuts, folder] => do writePlan (← read task) (← read cuts) folder
    | ["segment", segment] => do orError (Segment.parse (← read segment)) fun s => pure (verdict s.check)
    | ["task", task] => do orError (Text.problem (← read task)) fun p => pure (verdict (check p))
    | _ => throw (.userError "usage: lark-check plan TASK CUTS FOLDER | segment SEGMENT | task TASK")
  return 0
