import Lean.Elab.Command
import Lark.Check
import Tools.Gate.Known
/-! The gate accepts the certificate that it should, and no altered one. Checked when this file is built. -/
open Lean Lark.Gate

run_cmd do
  let env := (← getEnv).toKernelEnv
  let plan := [["a", "b"], ["c"]]
  let good := certificate "task" plan
  let evaluated := planStatement "task" plan :: plan.flatten.map segmentStatement
  let accepted := judge env "task" evaluated good
  unless accepted.toOption == some [`Certificate.plan, `Certificate.segment_0_0, `Certificate.segment_0_1,
      `Certificate.segment_1_0, ``Classical.choice, ``Quot.sound, ``propext] do
    throwError "the right certificate gave {repr accepted}"
  unless (judge env "task" evaluated good knownAxioms).toOption == accepted.toOption do
    throwError "the known axioms are not those of a whole walk"
  let refuses (reason : String) (verdict : Except String (List Name)) := do
    let .error message := verdict | throwError "accepted, although {reason}"
    unless message.startsWith reason do throwError "expected '{reason}', found '{message}'"
  let final type value := Declaration.thmDecl { name := theoremName, levelParams := [], type, value }
  let goal := taskStatement "task"
  refuses "the theorem rests on Certificate.segment_1_0" (judge env "task" evaluated.dropLast good)
  refuses "the theorem rests on sorryAx" (judge env "task" evaluated good [(``Lark.compose, [``sorryAx])])
  refuses "the theorem rests on Certificate.plan" (judge env "task" evaluated.tail good)
  refuses "the theorem does not state" (judge env "another task" evaluated good)
  refuses "the theorem does not state" (judge env "task" evaluated [final (mkConst ``True) (mkConst ``True.intro)])
  refuses "there is no theorem" (judge env "task" evaluated good.dropLast)
  refuses "Lean's kernel rejects" (judge env "task" evaluated [final goal (mkConst ``True.intro)])
  refuses "Lean's kernel rejects" (judge env "task" evaluated
    (.axiomDecl { name := ``propext, levelParams := [], type := goal, isUnsafe := false } :: good))
  refuses "the theorem rests on sorryAx" (judge env "task" evaluated
    [final goal (mkApp2 (mkConst ``sorryAx [.zero]) goal (toExpr false))])
  refuses "the theorem rests on wish" (judge env "task" evaluated
    [.axiomDecl { name := `wish, levelParams := [], type := goal, isUnsafe := false }, final goal (mkConst `wish)])
