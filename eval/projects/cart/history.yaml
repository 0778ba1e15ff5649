- subject: Price a cart
  write:
    package.json: |
      {
        "name": "cart",
        "version": "1.0.0",
        "scripts": { "test": "node --test" }
      }
    .gitignore: "node_modules/\n"
    src/cart.js: |
      function total(items) {
        return items.reduce((sum, item) => sum + item.price, 0);
      }

      function cheapest(items) {
        const prices = items.map((item) => item.price);
        prices.sort((a, b) => a - b);
        return prices[0];
      }

      module.exports = { total, cheapest };
    src/offers.js: |
      const { total, cheapest } = require('./cart');

      exports.threeForTwo = (items) => total(items) - (items.length >= 3 ? cheapest(items) : 0);
    test/offers.test.js: |
      const assert = require('node:assert');
      const test = require('node:test');
      const { threeForTwo } = require('../src/offers');

      test('two items cost their sum', () => assert.equal(threeForTwo([{ price: 1 }, { price: 2 }]), 3));
      test('the cheapest of three is free', () => assert.equal(threeForTwo([{ price: 3 }, { price: 1 }, { price: 2 }]), 5));
- subject: Add a README
  write: {README.md: "# cart\n"}
- subject: Clean up after lint
  replace: [[src/cart.js, "items.map((item) => item.price)", "items.map(({ price }) => price)"]]
  faults:
    node: [[src/cart.js, "sort((a, b) => a - b)", "sort()"]]
- subject: Allow an empty cart
  replace: [[src/cart.js, "prices[0]", "prices[0] ?? 0"]]
- subject: Rename cart to prices
  git: [[mv, src/cart.js, src/prices.js]]
  replace: [[src/offers.js, ./cart, ./prices]]
- subject: Release 1.1.0
  replace: [[package.json, 1.0.0, 1.1.0]]
