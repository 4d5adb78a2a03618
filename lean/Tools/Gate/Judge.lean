import Lean.Environment
import Lean.Util.FoldConsts
import Tools.Gate.Certificate
/-! The gate's judgement: Lean's kernel checks the declarations; then the statement and the axioms are compared. -/
namespace Lark.Gate
open Lean

def standardAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- Constants of the library, each with the axioms that an earlier walk found below it. -/
abbrev Known := List (Name × List Name)

/-- The axioms that some constants rest on, found by walking every constant that they use. -/
def axiomsOf (env : Kernel.Environment) (roots : List Name) (known : Known := []) :
    Except String (List ConstantVal) := do
  let mut seen : Std.HashSet Name := .ofList roots
  let mut pending := roots.toArray
  let mut axioms := []
  while h : 0 < pending.size do
    let some info := env.find? pending.back | throw s!"{pending.back} is not declared"
    pending := pending.pop
    if info matches .axiomInfo _ then axioms := info.toConstantVal :: axioms
    let used : NameSet := match known.lookup info.name with
      | some below => .ofList below
      | none => info.getUsedConstantsAsSet
    for name in used do
      unless seen.contains name do
        seen := seen.insert name
        pending := pending.push name
  return axioms

/-- `evaluated` holds the statements that were found true natively. Gives the theorem's axioms. -/
def judge (trusted : Kernel.Environment) (task : String) (evaluated : List Expr) (candidate : List Declaration)
    (known : Known := []) : Except String (List Name) := do
  let env ← candidate.foldlM (init := trusted) fun env declaration => do
    unless declaration matches .axiomDecl _ | .thmDecl _ do throw "a certificate holds only axioms and theorems"
    (env.addDeclCore 0 0 declaration none).mapError fun _ =>
      s!"Lean's kernel rejects {declaration.getNames}"
  let some (.thmInfo final) := env.find? theoremName | throw s!"there is no theorem {theoremName}"
  unless final.type == taskStatement task do throw "the theorem does not state that this task is correct"
  let axioms ← axiomsOf env [theoremName] known
  for a in axioms do
    unless standardAxioms.contains a.name || evaluated.contains a.type do
      throw s!"the theorem rests on {a.name}, which no check stands behind"
  return (axioms.map (·.name)).mergeSort (·.toString ≤ ·.toString)

end Lark.Gate
