import Lark.Spec.Text.Basic
/-! The text of Triton's operations without memory effects. -/
namespace Lark.Sexp

def tritonOperator (s : Sexp) : Except String Operator := s.expected "an operation"

end Lark.Sexp
