import Lark.Spec.Correct
/-! Atomics of one kind give the same result in either order. -/
namespace Lark

def Domain.AtomicsCommute {V : Type} (D : Domain V) : Prop :=
  ∀ (op : Atomic) ty a b c, op.apply D ty (op.apply D ty a b) c = op.apply D ty (op.apply D ty a c) b

theorem wrap_eq_toInt {w : Nat} (wide : w ≠ 1) (v : Int) : wrap w v = (BitVec.ofInt w v).toInt := by
  rw [BitVec.toInt_ofInt, wrap, if_neg wide]
  split
  · have : 2 ^ 32 ≤ 2 ^ w := Nat.pow_le_pow_right (by omega) (by omega)
    rw [Int.bmod_eq_of_le] <;> omega
  · rfl

theorem interpret_toInt {w : Nat} (wide : w ≠ 1) (signed : Bool) (x : BitVec w) :
    interpret signed w x.toInt = if signed then x.toInt else x.toNat := by
  have := x.isLt
  have : (2 : Int) ^ w = (2 ^ w : Nat) := by simp
  simp only [interpret, if_neg wide, BitVec.toInt_eq_toNat_cond]
  split <;> (try rfl)
  omega

/-- An integer atomic on bit vectors. -/
def IntOp.onBits {w : Nat} (op : IntOp) (x y : BitVec w) : BitVec w := .ofInt w (op.apply w x.toInt y.toInt)

theorem IntOp.onBits_right_comm {w : Nat} (wide : w ≠ 1) {atomic : Atomic} {op} (e : atomic.intOp = some op)
    (x y z : BitVec w) : op.onBits (op.onBits x y) z = op.onBits (op.onBits x z) y := by
  have choose (c : Prop) [Decidable c] (x y : BitVec w) :
      BitVec.ofInt w (if c then x.toInt else y.toInt) = if c then x else y := by split <;> simp
  have injective (s : Bool) (x y : BitVec w) : interpret s w x.toInt = interpret s w y.toInt → x = y := by
    cases s <;> simp [interpret_toInt wide, BitVec.toInt_inj, Int.natCast_inj, BitVec.toNat_inj]
  cases atomic <;> cases e
  case add => simp only [onBits, apply, BitVec.ofInt_add, BitVec.ofInt_toInt]; ac_rfl
  case max s | min s =>
    simp only [onBits, apply, choose]
    apply injective s
    repeat' split
    all_goals omega
  all_goals
    simp only [onBits, apply, interpret_toInt wide, Bool.false_eq_true, if_false, Int.toNat_natCast,
      ← BitVec.toNat_and, ← BitVec.toNat_or, ← BitVec.toNat_xor, BitVec.ofInt_natCast, BitVec.ofNat_toNat,
      BitVec.setWidth_eq]
    ac_rfl

variable {K : Type} [Reals K]

theorem Ext.add_right_comm (a b c : Ext K) : (a.add b).add c = (a.add c).add b := by
  rcases a with a | (_ | _) | _ <;> rcases b with b | (_ | _) | _ <;> rcases c with c | (_ | _) | _ <;> simp [add]
  grind

theorem reals_atomicsCommute (strict : Bool) : (reals K strict).AtomicsCommute := by
  intro atomic ty a b c
  simp only [Atomic.apply, Domain.of]
  cases e : atomic.intOp <;> dsimp only
  · cases a <;> cases b <;> cases c <;> simp [Val.binary, Word.binary, Ext.ops, Ext.fn2]
    exact Ext.add_right_comm ..
  · rename_i op
    have wide : 8 * ty.size ≠ 1 := by omega
    generalize 8 * ty.size = w at wide
    let embed : Option (BitVec w) → Val (Ext K) := fun x => x.elim .poison fun x => .word (.int w x.toInt)
    have sized (v : Val (Ext K)) : ∃ x, Val.unary (Ext.ops K strict) (.resize true w) v = embed x := by
      rcases v with (_ | _ | _) | _ | _ | _ <;> first | exact ⟨none, rfl⟩ | skip
      exact ⟨some _, congrArg (Val.word <| .int w ·) (wrap_eq_toInt wide _)⟩
    have again (x) : Val.unary (Ext.ops K strict) (.resize true w) (embed x) = embed x := by
      cases x <;> simp [embed, Val.unary, Word.unary, Word.wrapped, wrap_eq_toInt wide, interpret_toInt wide]
    have width : op.resultWidth w = w := by cases atomic <;> cases e <;> rfl
    have combine (x y) : Val.binary (Ext.ops K strict) (.int op) (embed x) (embed y) =
        embed (x.bind fun x => y.map (op.onBits x)) := by
      cases x <;> cases y <;>
        simp [embed, Val.binary, Word.binary, Word.wrapped, wrap_eq_toInt wide, width, IntOp.onBits]
    obtain ⟨⟨x, ea⟩, ⟨y, eb⟩, z, ec⟩ := And.intro (sized a) (And.intro (sized b) (sized c))
    simp only [ea, eb, ec, combine, again]
    cases x <;> cases y <;> cases z <;> first | rfl | skip
    exact congrArg (embed <| some ·) (IntOp.onBits_right_comm wide e ..)

end Lark
