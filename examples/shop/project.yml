name: shop
version: 1.0.0

vars:
  large_order: 100
