import Lark.Check
import Lark.Machine.Schedule
