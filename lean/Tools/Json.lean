import Lark.Spec.Fault
/-! The JSON in which the executables answer. -/
namespace Lark.Json

def string (s : String) : String :=
  let escape (out : String) (c : Char) :=
    if c = '"' ∨ c = '\\' then (out.push '\\').push c
    else if c.toNat < 32 then ((out ++ "\\u00").push (c.toNat / 16).digitChar).push (c.toNat % 16).digitChar
    else out.push c
  (s.foldl escape "\"").push '"'

def array (items : List String) : String := "[" ++ ", ".intercalate items ++ "]"

def strings (items : List String) : String := array (items.map string)

def answer (status : String) (fields : List (String × String)) : String :=
  "{" ++ ", ".intercalate ((("status", string status) :: fields).map fun (k, v) => s!"{string k}: {v}") ++ "}"

def message (status text : String) : String := answer status [("message", string text)]

def fault (f : Fault) : String :=
  let place := [("message", string f.message), ("file", string f.loc.file), ("line", toString f.loc.line)]
  let failed (obligation : String) := answer "failed" (("obligation", string obligation) :: place)
  match f.kind with
  | .unsupported | .undecided => answer "unsupported" place
  | .outOfBounds => failed "out-of-bounds"
  | .misaligned => failed "misaligned-access"
  | .dataRace => failed "data-race"
  | .undefinedInteger => failed "integer-overflow"
  | .falseHint => failed "false-hint"
  | .undefinedValue => failed "undefined-value"
  | .unwrittenOutput => failed "unwritten-output"
  | .wrongValue => failed "wrong-value"

end Lark.Json
