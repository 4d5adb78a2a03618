import Lark.Logic.Triton.Races
/-!
Patterns that the race rule admits, but that rest on what Triton's compiler does. The logic refuses two and tells of the
others, as the checker does. Neither needs a proof.
-/
namespace Lark.Logic

def assumedMark := "assumed: "

/-- A trivial goal, which carries an assumption to the result. -/
def Lower.assume (loc : Loc) (what : String) : Lower Unit :=
  ok () [{ kind := .race, loc, what := assumedMark ++ what, claim := .truth true }]

def Goal.assumption? (g : Goal) : Option String :=
  (g.what.dropPrefix? assumedMark).map fun what => s!"{what} ({g.loc.file}:{g.loc.line})"

namespace Triton

def Site.isScalar (s : Site) : Bool := Nat.beq (rank s.shape) 0

/-- Every warp loads a scalar for itself, so only a barrier orders that load and a store. -/
def sharedScalar (load store : Site) : Lower Unit :=
  let apart := bif load.found.isSome then Nat.blt store.barriers load.barriers else Nat.blt load.barriers store.barriers
  bif load.isScalar && load.stored.isNone && store.stored.isSome && Nat.beq load.alloc store.alloc && !apart then
    .demand .race load.loc "a scalar that every warp loads is not stored to, unless a barrier stands between"
      (whereTheyMeet load store (.truth false))
  else pure ()

def assumptionsOf (sites : List Site) (s : Site) : Lower Unit :=
  match s.stored, s.found with
  | some value, _ =>
    bif Nat.beq (value.free % 2 ^ s.depth + 1) (2 ^ s.depth) then pure ()
    else .assume s.loc "unordered stores of equal values to one cell, if there are any, do not race"
  | none, some _ =>
    bif sites.any fun store => store.stored.isSome && Nat.beq store.alloc s.alloc && Nat.ble s.barriers store.barriers then
      .assume s.loc "a load reads back a store with no barrier between: one thread makes both, and the compiler does not prefetch the load"
    else pure ()
  | none, none => pure ()

def eachSite (rule : Site → Lower Unit) : List Site → Lower Unit
  | [] => pure ()
  | s :: rest => do rule s; eachSite rule rest

/-- The loads that are made twice, which is how the reader marks them: see `Lark.Check.ReadBack`. -/
def repeatedLoads : List Site → List Site
  | [] => []
  | a :: rest =>
    bif rest.head?.any fun b =>
      a.stored.isNone && b.stored.isNone && Nat.beq a.alloc b.alloc && Nat.beq a.loc.line b.loc.line && a.place = b.place
    then a :: repeatedLoads rest else repeatedLoads rest

def prefetched (load : Site) : Lower Unit :=
  bif load.found.isSome then .refuse load.loc "a load that reads back a store, in a loop that loads it ahead"
  else pure ()

/-- With no tile, one thread's scalars are all that matter. -/
def compilerRules (sites : List Site) : Lower Unit := do
  eachSite (assumptionsOf sites) sites
  eachSite prefetched (repeatedLoads sites)
  bif sites.any (!·.isScalar) || !(repeatedLoads sites).isEmpty then eachSite (fun load => eachSite (sharedScalar load) sites) sites
  else pure ()

end Triton
end Lark.Logic
