"""What the English words in a column's name say about its numbers."""

from inquest.ask.words import stems

ROW_IDENTIFIERS = {"id", "key", "no", "number", "ref", "uuid"}
IDENTIFIERS = ROW_IDENTIFIERS | set("code zip year quarter month week weekday version tier status priority".split())
READINGS = stems("value val reading measurement metric")
READING_NAMES = stems("metric measure measurement kpi indicator variable parameter sensor signal series stat")

SHARES = stems("percent rate ratio share utilization availability ctr margin yield occupancy uptime oee")
AVERAGES = stems("average mean median per score rating price aov arpu csat nps index p")
DURATIONS = stems("min mins minutes sec secs seconds ms time duration age wait latency")
CONDITIONS = stems("temperature humidity pressure voltage speed cpu memory load level")
"""Measured at a moment, so neither summed nor weighted."""
LEVELS = stems("stock inventory balance headcount backlog mrr arr subscribers cumulative ytd outstanding")
"""What stands at the end of a period: it adds up across places, but not over time."""
VOLUMES = stems(
    "orders requests sessions visits transactions tickets calls shipments deliveries trips attempts units count "
    "volume visitors users messages jobs parcels payments bookings produced impressions total arrivals patients "
    "rides customers flights items quantity"
)
HEADS = stems("agents nurses doctors staff employees workers drivers couriers beds seats servers")
"""The same ones are counted again in each row."""
MONEY = stems("revenue sales amount gmv profit turnover income")
AMOUNTS = (
    VOLUMES | MONEY | stems("cost spend fee fare tip tax discount value hours kwh mwh kg km litres liters bytes gb")
)
PLANS = stems("forecast projected projection expected planned target budget capacity predicted")
MISHAPS = stems(
    "breach breached late fail failure error cancel cancelled refund return defect defective reject decline churn "
    "abandon missed timeout complaint scrap escalated reopened lost problem bounce dropped damaged violation delayed"
)
SUCCESSES = stems("conversions converted succeeded successful success approved resolved purchases clicks")
OUTCOMES = MISHAPS | SUCCESSES
BURDENS = MISHAPS | DURATIONS | stems("cost cpc cpa cpm cac backlog pending downtime queue delay")
MEASURABLE = SHARES | AVERAGES | DURATIONS | CONDITIONS | LEVELS | AMOUNTS | OUTCOMES | BURDENS

DIRECTIONS = {"from": stems("from origin source src pickup start"), "to": stems("to dest destination dst dropoff end")}
SYNONYMS = [stems("revenue sales turnover"), stems("forecast projected projection expected predicted")]
