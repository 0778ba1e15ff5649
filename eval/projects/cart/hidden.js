const assert = require('node:assert');
const test = require('node:test');
const { threeForTwo } = require('../src/offers');

test('prices compare as numbers', () => assert.equal(threeForTwo([{ price: 30 }, { price: 4 }, { price: 200 }]), 230));
