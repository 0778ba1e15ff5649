import sys

import pyparsing

code = pyparsing.Word(pyparsing.nums, min=4)
if code.matches("12"):
    sys.exit("accepted account code '12'")
