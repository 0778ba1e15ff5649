from dateutil import parser


def date_or_none(text):
    try:
        return parser.parse(text)
    except ValueError:
        return None


assert date_or_none("1: test") is None
