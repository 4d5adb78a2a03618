import Lark.Spec.Extended
/-!
Everything that a proof may assume of finite numbers: an ordered field, and the laws below. Each is a
textbook fact of the reals, so what holds for every `Reals K` holds for the reals.
-/
namespace Lark
open Lean.Grind Std RealFunctions

attribute [local instance] Ring.intCast in
class Reals (K : Type) extends
    Field K, LE K, LT K, IsLinearOrder K, LawfulOrderLT K, OrderedRing K, RealFunctions K where
  [decidableLT : DecidableLT K]
  ofRat_def (q : Rat) : ofRat q = (q.num : K) / ((q.den : Int) : K)
  pi_pos : 0 < pi
  exp_add (x y : K) : exp (x + y) = exp x * exp y
  exp_pos (x : K) : 0 < exp x
  exp_lt_exp {x y : K} : x < y → exp x < exp y
  exp_log {x : K} : 0 < x → exp (log x) = x
  sqrt_nonneg {x : K} : 0 ≤ x → 0 ≤ sqrt x
  sqrt_mul_self {x : K} : 0 ≤ x → sqrt x * sqrt x = x
  floor_le (x : K) : ((floor x : Int) : K) ≤ x
  lt_floor_add_one (x : K) : x < ((floor x : Int) : K) + 1

attribute [instance_reducible, instance] Reals.decidableLT

end Lark
