import Lean.Declaration
import Lean.ToExpr
/-!
The declarations that prove a task: one axiom for each native evaluation, and a theorem that applies
`Lark.compose` to them. They are only a candidate, which `Lark.Gate.judge` accepts or refuses.
-/
namespace Lark.Gate
open Lean

def isTrue (check : Expr) : Expr :=
  mkApp3 (mkConst ``Eq [.one]) (mkConst ``Bool) check (mkConst ``Bool.true)

def segmentStatement (text : String) : Expr := isTrue (mkApp (mkConst `Lark.checkSegment) (toExpr text))

def planStatement (task : String) (plan : List (List String)) : Expr :=
  isTrue (mkApp2 (mkConst `Lark.checkPlan) (toExpr task) (toExpr plan))

def taskStatement (task : String) : Expr := mkApp (mkConst `Lark.CorrectText) (toExpr task)

def theoremName : Name := `Certificate.correct

/-- The conjunction of statements, each with its proof, that ends in `True`. -/
def conjunction (items : List (Expr × Expr)) : Expr × Expr :=
  items.foldr (init := (mkConst ``True, mkConst ``True.intro)) fun (p, proof) (q, rest) =>
    (mkApp2 (mkConst ``And) p q, mkApp4 (mkConst ``And.intro) p q proof rest)

def certificate (task : String) (plan : List (List String)) : List Declaration :=
  let evaluated name type := Declaration.axiomDecl { name, type, levelParams := [], isUnsafe := false }
  let planName := `Certificate.plan
  let stages := plan.mapIdx fun i stage => stage.mapIdx fun j text =>
    (segmentStatement text, `Certificate ++ .mkSimple s!"segment_{i}_{j}")
  let checked := conjunction (stages.map fun stage => conjunction (stage.map fun (p, name) => (p, mkConst name)))
  evaluated planName (planStatement task plan) :: stages.flatten.map (fun (p, name) => evaluated name p) ++
    [.thmDecl { name := theoremName, levelParams := [], type := taskStatement task
                value := mkApp4 (mkConst `Lark.compose) (toExpr task) (toExpr plan) (mkConst planName) checked.2 }]

end Lark.Gate
