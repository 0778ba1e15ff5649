import sys

import xmltodict

code = xmltodict.parse("<code>  A-17  </code>")["code"]
if code != "A-17":
    sys.exit(f"unknown product {code!r}")
