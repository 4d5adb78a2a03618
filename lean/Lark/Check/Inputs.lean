import Lark.Check.Store
import Lark.Check.Symbolic
/-!
The initial memory as terms. A term's inputs range over all finite numbers, so a bounded element is a
clamped input, and one that may be infinite is chosen by the sign of a further input.
-/
namespace Lark

def Floats.clamp (r : Floats) (t : Term) : Term :=
  let bound (op : Fn2) (limit : Option Rat) (t : Term) := limit.elim t fun q => .binary (.float op) t (.number (.ratio q))
  bound .min r.high (bound .max r.low t)

/-- Choice `k` among `also` is made by `flag k`. -/
def orSpecial (flag : Nat → Term) (finite : Term) (also : List (Number × Nat)) : Term :=
  also.foldr (init := finite) fun (n, k) rest =>
    .select (.binary (.compare .lt) (flag k) (.number (.ratio 0))) (.number n) rest

def floatsOf (allocations : Array Allocation) (alloc : Nat) : Floats :=
  match allocations[alloc]? with
  | some { contents := .floats r, .. } => r
  | _ => {}

/-- The flags of allocation `a` of `n` are the inputs of the unused allocations `a + n`, `a + 2n`, and so on. -/
def inputTerm (allocations : Array Allocation) (alloc i : Nat) : Term :=
  let r := floatsOf allocations alloc
  orSpecial (fun k => .input (alloc + (k + 1) * allocations.size) i) (r.clamp (.input alloc i)) r.also.zipIdx

def initialStore (allocations : Array Allocation) : Store Term :=
  { base := .initial Term.domain allocations (inputTerm allocations) fun _ _ => 0 }

def Allocation.hasIndices (a : Allocation) : Bool := a.contents matches .indices _

/-- Evaluation needs the value of every integer input. -/
def checkIntegersFixed (allocations : Array Allocation) : Except Fault Unit :=
  match allocations.find? (·.hasIndices) with
  | none => .ok ()
  | some a => .error { kind := .undecided, message := s!"the integers of {a.name} are left open", loc := a.loc }

end Lark
