import Lean.Elab.Term
import Lark.Check
import Tools.Gate.Judge
/-! What the library's part of every certificate rests on. Walking it takes a second, so the build does that once. -/
namespace Lark.Gate
open Lean

def knownAxioms : Known := by_elab do
  let env := (← getEnv).toKernelEnv
  let walk (name : Name) : Except String (Name × List Name) := return (name, (← axiomsOf env [name]).map (·.name))
  return toExpr (← ofExcept ([``Lark.compose, ``Lark.CorrectText, ``Lark.checkPlan, ``Lark.checkSegment].mapM walk))

end Lark.Gate
