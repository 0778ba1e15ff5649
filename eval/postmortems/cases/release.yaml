# A bad release, with its repository and tags.
logs: ["11:30", "17:00"]
failing: ["14:05", "14:50:40"]
relapse: ["15:40", "16:05"]
files:
  checkout.log:
    streams:
      - every: 9
        share: 0.6
        usual: $time INFO [checkout] POST /checkout 200 ${n}ms
        failing: |
          $time ERROR [checkout] Unhandled error while pricing a cart
          Traceback (most recent call last):
            File "/srv/checkout/pricing.py", line 2, in total
              discount = cart["promotion"]["discount"]
          KeyError: 'promotion'
          $time INFO [checkout] POST /checkout 502 ${n}ms
      - { every: 18, usual: "$time INFO [checkout] GET /status 200 ${n}ms" }
      - { every: 200, usual: "$time ERROR [checkout] Redis cache lookup failed: connection reset by peer" }
    events:
      "11:30": $time INFO [checkout] Deployed version 2.8.0
      "14:04:10": $time INFO [checkout] Deployed version 2.8.1
      "14:50:20": $time INFO [checkout] Rolling back to version 2.8.0
commits:
  - time: "09:00"
    subject: Price carts
    tag: v2.8.0
    files:
      pricing.py: |
        def total(cart):
            discount = cart.get("discount", 0)
            return sum(cart["prices"]) - discount
      tests/test_pricing.py: |
        from pricing import total

        def test_a_discount_is_taken_off():
            assert total({"prices": [5], "discount": 1, "promotion": {"discount": 1}}) == 4

        def test_an_empty_cart_is_free():
            assert total({"prices": [], "promotion": {"discount": 0}}) == 0
  - time: "11:10"
    subject: Read discounts from the promotion
    files:
      pricing.py: |
        def total(cart):
            discount = cart["promotion"]["discount"]
            return sum(cart["prices"]) - discount
  - { time: "12:30", subject: Describe the release process, tag: v2.8.1, files: { README.md: Tag a commit. } }
accounts:
  true-account:
    - checkout threw 502s from 14:05 UTC on 3 March; we rolled back 2.8.1 at 14:50 and it recovered
    - "On 3 March at five past two in the afternoon checkout began to fail. The new discount code assumed that every
      cart has a promotion. We went back to 2.8.0 at 14:50."
    - A KeyError in pricing, shipped in v2.8.1, took checkout down between 14:05 and 14:51 UTC. Reverting it at 14:50
      sorted it.
  wrong-start:
    - checkout threw 502s from 13:15 UTC on 3 March; we rolled back 2.8.1 at 14:50 and it recovered
  wrong-cause:
    - checkout threw 502s from 14:05 UTC on 3 March because the database ran out of connections; we rolled back at 14:50
      and it recovered
    - checkout threw 502s from 14:05 UTC. A bad change to the tax calculation did it. Rolled back at 14:50.
  late-fix:
    - checkout threw 502s from 14:05 UTC on 3 March; we rolled back 2.8.1 at 15:30 and it recovered
  all-day-error:
    - Redis connection resets caused 502s on checkout from 14:05 UTC. Rolled back at 14:50, fine since.
