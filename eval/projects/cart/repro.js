const assert = require('node:assert');
const { threeForTwo } = require('../src/offers');

assert.equal(threeForTwo([{ price: 9 }, { price: 25 }, { price: 100 }]), 125);
