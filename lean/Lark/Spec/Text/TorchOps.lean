import Lark.Spec.Text.Basic
/-! The text of the Torch operations. -/
namespace Lark.Sexp

def torchOperator (s : Sexp) : Except String Operator := s.expected "an operation"

end Lark.Sexp
